import type { Frame } from "../lab/wire";

const [ENTER, LEAVE] = ["\x1b[?1049h", "\x1b[?1049l"];
/** Without wrapping, a row that was made for a wider tab cannot spoil the next. */
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];

/** The screen of a full-screen program. Its methods give the text that shows it. */
export class Picture {
  private rows: string[] = [];
  private cursor: Frame["cursor"] | undefined;
  private isOpen = false;

  /** Print this before any output, which belongs in the scrollback. */
  hide(): string {
    const text = this.isOpen ? LEAVE : "";
    this.isOpen = false;
    return text;
  }

  paint(frame: Frame | undefined, height: number): string {
    this.cursor = frame?.cursor;
    if (!frame) return this.hide();
    const isWhole = !this.isOpen || frame.height !== this.rows.length;
    this.rows = Array.from({ length: frame.height }, (_, at) => this.rows[at] ?? "");
    for (const [at, row] of frame.rows) this.rows[at] = row;
    return isWhole ? this.repaint(height) : this.draw(frame.rows, height);
  }

  repaint(height: number): string {
    if (!this.cursor) return "";
    const start = this.isOpen ? "" : ENTER;
    this.isOpen = true;
    return `${start}\x1b[2J${this.draw([...this.rows.entries()], height)}`;
  }

  private draw(rows: [number, string][], height: number): string {
    const [down, across] = this.cursor ?? [0, 0];
    const text = rows
      .filter(([at]) => at < height)
      .map(([at, row]) => `\x1b[${at + 1}H\x1b[K${row}\x1b[0m`);
    return `${NO_WRAP}${text.join("")}${WRAP}\x1b[${down + 1};${across + 1}H`;
  }
}
