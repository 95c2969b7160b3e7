import { History } from "./history";
import { control, type Keystroke } from "./keys";
import { Line } from "./line";

type Motion = (line: Line) => number;

function bind(...bindings: [keys: string[], motion: Motion][]): Map<string, Motion> {
  return new Map(bindings.flatMap(([keys, motion]) => keys.map((key) => [key, motion] as const)));
}

const MOVES = bind(
  [[control("a"), "\x1b[H", "\x1bOH", "\x1b[1~"], () => 0],
  [[control("e"), "\x1b[F", "\x1bOF", "\x1b[4~"], (line) => line.text.length],
  [[control("b"), "\x1b[D", "\x1bOD"], (line) => line.previousCharacter],
  [[control("f"), "\x1b[C", "\x1bOC"], (line) => line.nextCharacter],
  [["\x1bb", "\x1b[1;5D", "\x1b[1;3D"], (line) => line.previousWord],
  [["\x1bf", "\x1b[1;5C", "\x1b[1;3C"], (line) => line.nextWord],
);
const DELETES = bind(
  [["\x7f", control("h")], (line) => line.previousCharacter],
  [[control("d"), "\x1b[3~"], (line) => line.nextCharacter],
);
const KILLS = bind(
  [[control("k")], (line) => line.text.length],
  [[control("u")], () => 0],
  [[control("w")], (line) => line.previousArgument],
  [["\x1b\x7f", "\x1b\b"], (line) => line.previousWord],
  [["\x1bd", "\x1b[3;5~"], (line) => line.nextWord],
);
const HISTORY_STEPS = new Map([
  ...[control("p"), "\x1b[A", "\x1bOA"].map((key) => [key, -1] as const),
  ...[control("n"), "\x1b[B", "\x1bOB"].map((key) => [key, 1] as const),
  ["\x1b<", -Infinity],
  ["\x1b>", Infinity],
]);
const LAST_ARGUMENT = "\x1b.";

interface Search {
  text: string;
  failed: boolean;
  startedAt: number;
}

/** Bash's Emacs key bindings over one line and the history. */
export class Readline {
  readonly line = new Line();
  readonly history = new History();
  private search: Search | undefined;
  private lastSearch = "";
  private lastKey = "";
  private argumentsBack = 0;

  /** What stands in for the prompt during Ctrl-R. */
  get searchPrompt(): string | undefined {
    if (!this.search) return undefined;
    return `(${this.search.failed ? "failed " : ""}reverse-i-search)\`${this.search.text}': `;
  }

  /** Returns false for a key that is not about editing, such as Enter. */
  press(stroke: Keystroke): boolean {
    const previous = this.lastKey;
    this.lastKey = "key" in stroke ? stroke.key : "";
    if (this.search && this.searchWith(this.search, stroke)) return true;
    if ("key" in stroke) return this.edit(stroke.key, previous);
    this.line.insert(stroke.text);
    return true;
  }

  /** Returns the line, and starts an empty one. */
  take(): string {
    const { text } = this.line;
    this.line.set("");
    this.history.stopBrowsing();
    this.search = undefined;
    return text;
  }

  private edit(key: string, previous: string): boolean {
    const { line, history } = this;
    const [move, erase, kill] = [MOVES.get(key), DELETES.get(key), KILLS.get(key)];
    const step = HISTORY_STEPS.get(key);
    if (key === control("d") && !line.text) return false;
    if (move) line.cursor = move(line);
    else if (erase) line.deleteTo(erase(line));
    else if (kill) line.killTo(kill(line), KILLS.has(previous));
    else if (step) line.set(history.go(history.position + step, line.text));
    else if (key === control("y")) line.yank();
    else if (key === control("t")) line.transpose();
    else if (key === control("_")) line.undo();
    else if (key === LAST_ARGUMENT) this.insertLastArgument(previous === key);
    else if (key === control("r"))
      this.search = { text: "", failed: false, startedAt: history.position };
    else return false;
    return true;
  }

  private insertLastArgument(again: boolean): void {
    if (again) this.line.undo();
    this.argumentsBack = again ? this.argumentsBack + 1 : 1;
    this.line.insert(this.history.lastArgument(this.argumentsBack));
  }

  private searchWith(search: Search, stroke: Keystroke): boolean {
    const { position } = this.history;
    if ("text" in stroke) {
      this.find(search, search.text + stroke.text, position);
    } else if (stroke.key === control("r")) {
      this.find(search, search.text || this.lastSearch, position - 1);
    } else if (stroke.key === "\x7f" || stroke.key === control("h")) {
      this.find(search, [...search.text].slice(0, -1).join(""), position);
    } else {
      this.search = undefined;
      if (stroke.key !== control("g")) return false;
      this.line.set(this.history.go(search.startedAt, this.line.text));
    }
    return true;
  }

  private find(search: Search, text: string, from: number): void {
    search.text = this.lastSearch = text;
    const match = text ? this.history.find(text, from) : undefined;
    search.failed = Boolean(text) && !match;
    if (match) this.line.set(this.history.go(match.index, this.line.text), match.offset);
  }
}
