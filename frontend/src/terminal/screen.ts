import type { Terminal } from "@xterm/headless";

/** What is being typed. It stays below the output, and is redrawn whenever either changes. */
export interface Draft {
  before: string;
  after: string;
}

type Emulator = Pick<Terminal, "write" | "buffer" | "cols" | "rows" | "registerMarker">;

/** The most of `text`, from its start, that is sure to fit in `rows`. */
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
 * Keeps a draft at the end of a terminal's output. Positions are read back from the emulator,
 * so wrapping, wide characters and coloured prompts need no arithmetic here.
 */
export class Screen {
  private queue: (string | (() => void))[] = [];
  private draft: Draft | undefined;
  private eraseDraft = "";
  private outdated = false;
  private painting: Promise<void> | undefined;

  constructor(private readonly terminal: Emulator) {}

  get columns(): number {
    return this.terminal.cols;
  }

  print(text: string): void {
    const last = this.queue.at(-1);
    if (typeof last === "string") this.queue[this.queue.length - 1] = last + text;
    else this.queue.push(text);
    this.schedule();
  }

  /** Run `change` with the draft off the screen: resizing would leave pieces of it behind. */
  withoutDraft(change: () => void): void {
    this.queue.push(change);
    this.schedule();
  }

  show(draft: Draft | undefined): void {
    if (draft?.before === this.draft?.before && draft?.after === this.draft?.after) return;
    this.draft = draft;
    this.schedule();
  }

  async settled(): Promise<void> {
    await this.painting;
  }

  private schedule(): void {
    this.outdated = true;
    this.painting ??= Promise.resolve().then(() => new Promise((done) => this.paint(done)));
  }

  /** Callbacks, not promises: the emulator then takes all the steps before it draws a frame. */
  private paint(done: () => void): void {
    if (!this.outdated) {
      this.painting = undefined;
      done();
      return;
    }
    this.terminal.write(this.eraseDraft, () => {
      this.eraseDraft = "";
      this.drain(() => {
        this.outdated = false;
        this.drawDraft(() => this.paint(done));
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

  private drawDraft(done: () => void): void {
    const { terminal, draft } = this;
    if (!draft || !(draft.before || draft.after)) {
      done();
      return;
    }
    // The cursor cannot go back to rows that have scrolled away, so a draft must fit the screen.
    const rows = Math.max(terminal.rows - 2, 2);
    const after = fitting([...draft.after], terminal.cols, Math.floor(rows / 2));
    const rowsBefore = rows - (after.length ? Math.floor(rows / 2) : 0);
    const before = fitting([...draft.before].reverse(), terminal.cols, rowsBefore).reverse();

    this.writeAndLocate("", (startColumn) => {
      const start = terminal.registerMarker(0);
      const row = () =>
        terminal.buffer.active.baseY + terminal.buffer.active.cursorY - (start?.line ?? 0);
      this.writeAndLocate(before.join(""), (column) => {
        const cursorRow = row();
        this.writeAndLocate(after.join(""), () => {
          const back = moveUp(row() - cursorRow, column);
          this.eraseDraft = `${moveUp(cursorRow, startColumn)}\x1b[J`;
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
