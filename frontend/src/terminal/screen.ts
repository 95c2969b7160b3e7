import type { Terminal } from "@xterm/headless";

/** The prompt and what is being typed, split at the cursor. */
export interface InputLine {
  before: string;
  after: string;
}

type Emulator = Pick<Terminal, "write" | "buffer" | "cols" | "rows" | "registerMarker">;

/** The longest start of `text` that is sure to fit in `rows`. */
function fitting(text: string[], columns: number, rows: number): string[] {
  let room = rows * columns;
  const end = text.findIndex((character) => {
    const width =
      character === "\n" ? columns : character === "\t" ? 8 : character > "\u10ff" ? 2 : 1;
    room -= width;
    return room < 0;
  });
  return end < 0 ? text : [...text.slice(0, end), "…"];
}

/**
 * Keeps an input line at the end of a terminal's output. Positions are read back from the emulator,
 * so wrapping, wide characters and coloured prompts need no arithmetic here.
 */
export class Screen {
  private queue: (string | (() => void))[] = [];
  private input: InputLine | undefined;
  private eraseInput = "";
  private outdated = false;
  private painting: Promise<void> | undefined;

  constructor(private readonly terminal: Emulator) {}

  get columns(): number {
    return this.terminal.cols;
  }

  get rows(): number {
    return this.terminal.rows;
  }

  print(text: string): void {
    if (!text) return;
    const last = this.queue.at(-1);
    if (typeof last === "string") this.queue[this.queue.length - 1] = last + text;
    else this.queue.push(text);
    this.schedule();
  }

  /** Run `change` with the input line off the screen: resizing would leave pieces of it behind. */
  withoutInput(change: () => void): void {
    this.queue.push(change);
    this.schedule();
  }

  show(input: InputLine | undefined): void {
    if (input?.before === this.input?.before && input?.after === this.input?.after) return;
    this.input = input;
    this.schedule();
  }

  async settled(): Promise<void> {
    await this.painting;
  }

  private schedule(): void {
    this.outdated = true;
    this.painting ??= Promise.resolve().then(() => new Promise((done) => this.paint(done)));
  }

  /** Uses callbacks, since with promises xterm.js would draw between the steps, and flicker. */
  private paint(done: () => void): void {
    if (!this.outdated) {
      this.painting = undefined;
      done();
      return;
    }
    this.terminal.write(this.eraseInput, () => {
      this.eraseInput = "";
      this.drain(() => {
        this.outdated = false;
        this.drawInput(() => this.paint(done));
      });
    });
  }

  private drain(done: () => void): void {
    const next = this.queue.shift();
    if (next === undefined) done();
    else if (typeof next === "string") this.terminal.write(next, () => this.drain(done));
    else {
      // Outside the emulator's parser, which must not be resized or reset while it runs.
      queueMicrotask(() => {
        next();
        this.drain(done);
      });
    }
  }

  private drawInput(done: () => void): void {
    const { terminal, input } = this;
    if (!input || !(input.before || input.after)) {
      done();
      return;
    }
    // The cursor cannot go back to rows that have scrolled away, so an input line must fit the screen.
    const rows = Math.max(terminal.rows - 2, 2);
    const after = fitting([...input.after], terminal.cols, Math.floor(rows / 2));
    const rowsBefore = rows - (after.length ? Math.floor(rows / 2) : 0);
    const before = fitting([...input.before].reverse(), terminal.cols, rowsBefore).reverse();

    this.writeAndLocate("", (startColumn) => {
      const start = terminal.registerMarker(0);
      const row = () =>
        terminal.buffer.active.baseY + terminal.buffer.active.cursorY - (start?.line ?? 0);
      this.writeAndLocate(before.join(""), (column) => {
        const cursorRow = row();
        this.writeAndLocate(after.join(""), () => {
          const back = moveUp(row() - cursorRow, column);
          this.eraseInput = `${moveUp(cursorRow, startColumn)}\x1b[J`;
          start?.dispose();
          terminal.write(back, done);
        });
      });
    });
  }

  private writeAndLocate(text: string, then: (column: number) => void): void {
    this.terminal.write(text, () => {
      const column = this.terminal.buffer.active.cursorX;
      // After the last column the cursor waits to wrap; a blank makes it do so.
      if (column >= this.terminal.cols) this.terminal.write(" \r", () => then(0));
      else then(column);
    });
  }
}

function moveUp(rows: number, column: number): string {
  return `${rows > 0 ? `\x1b[${rows}A` : ""}\x1b[${column + 1}G`;
}
