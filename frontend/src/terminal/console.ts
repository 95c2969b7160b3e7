import { signal } from "@preact/signals";
import type { Client } from "../lab/client";
import type { Frame, LabEvent, Prompt } from "../lab/wire";
import { control, type Keystroke, keystrokes, printable } from "./keys";
import { Picture } from "./picture";
import { Readline } from "./readline";
import type { Screen } from "./screen";
import { CLEAR, inColumns, START_AFRESH, transcript } from "./transcript";

const TYPED_AHEAD_SHOWN = 5;
const ABANDONED_SHOWN = 2000;
/** A long paste is sent in pieces, none of which ends inside an escape sequence. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: this is how terminals encode keys
const PIECE = /(?:\x1b\[[0-9;]{0,12}[@-~]|.){1,4000}/gsu;
const COMPLETION_PATIENCE_MS = 3000;
/** Commands that may change the shell's history, which must then be fetched again. */
const REWRITES_HISTORY = /!|^\^|^\s|\bhistory\b/;

interface SentLine {
  shown: string;
  acknowledged: boolean;
}

/** Turns keystrokes into a lab's inputs. A line is edited in the browser, and sent on Enter. */
export class Console {
  /** Whether the next key is taken with Ctrl, for keyboards and browsers that do not give it. */
  readonly holdsControl = signal(false);
  private readonly readline = new Readline();
  private readonly picture = new Picture();
  /** Inputs of keys that are not stored yet. If their program ends first, they come back. */
  private keysUnderWay = 0;
  /** What came back, and what was typed since. It waits for those inputs, to keep its order. */
  private unread = "";
  private typedSince: string[] = [];
  private prompt: Prompt = { type: "prompt", mode: "busy", text: "" };
  /** Lines that are sent and not yet read. They are echoed locally until the lab reports them. */
  private sent: SentLine[] = [];
  /** Keys typed while a completion is on its way wait for it, to keep their order. */
  private held: Keystroke[] | undefined;
  private afterTab = false;
  private historyOutdated = false;

  constructor(
    private readonly screen: Screen,
    private readonly client: Client,
  ) {}

  get hasUnsentText(): boolean {
    return this.readline.line.text !== "";
  }

  type(data: string): void {
    const keys = this.holdsControl.value && /^[ @-z]$/.test(data) ? control(data) : data;
    this.holdsControl.value = false;
    if (this.prompt.mode === "keys" && !this.typedSince.length) this.sendKeys(keys);
    else if (this.keysUnderWay) this.typedSince.push(keys);
    else this.pressAll(keystrokes(keys));
  }

  paint(frame: Frame | undefined): void {
    this.screen.print(this.picture.paint(frame, this.screen.rows));
  }

  repaint(): void {
    this.screen.print(this.picture.repaint(this.screen.rows));
  }

  /** Put text at the prompt in place of what is there, for the student to read and enter. */
  offer(text: string): void {
    this.readline.line.set(text);
    this.redraw();
  }

  clear(): void {
    this.sent = this.sent.filter((line) => !line.acknowledged);
    this.screen.print(this.picture.hide() + START_AFRESH);
  }

  show(events: LabEvent[]): void {
    for (const event of events) {
      if (event.type === "prompt") this.prompt = event;
      if (event.type === "entered") this.noteEntered(event.prompt, event.text);
      if (event.type === "unread" && this.keysUnderWay) this.unread += event.data;
      const text = transcript(event);
      if (text) this.screen.print(this.picture.hide() + text);
    }
    // What was typed while the program started is meant for it.
    if (this.prompt.mode === "keys" && this.hasUnsentText) this.sendKeys(this.readline.take());
    this.redraw();
  }

  async loadHistory(): Promise<void> {
    this.historyOutdated = false;
    const history = await this.client.ask({ type: "history" }).catch(() => undefined);
    if (history) this.readline.history.load(history.lines);
  }

  private visible(typed: string): string {
    return this.prompt.silent ? "" : typed;
  }

  private noteEntered(prompt: string, text: string): void {
    if (this.sent[0]?.shown === text) this.sent.shift();
    if (this.prompt.mode === "input" || !prompt || text.endsWith("^C")) return;
    this.readline.history.add(text);
    if (REWRITES_HISTORY.test(text) || prompt === "> ") this.historyOutdated = true;
  }

  private pressAll(strokes: Keystroke[]): void {
    for (const stroke of strokes) {
      if (this.held) this.held.push(stroke);
      else if (this.prompt.mode === "keys")
        this.sendKeys("key" in stroke ? stroke.key : stroke.text);
      else this.press(stroke);
    }
    this.redraw();
  }

  private sendKeys(keys: string): void {
    for (const [data] of keys.matchAll(PIECE)) {
      this.keysUnderWay++;
      void this.client.send({ type: "key", data }).then(() => {
        if (--this.keysUnderWay) return;
        const waiting = [this.unread, ...this.typedSince];
        [this.unread, this.typedSince] = ["", []];
        for (const typed of waiting) this.type(typed);
      });
    }
  }

  private press(stroke: Keystroke): void {
    const key = "key" in stroke ? stroke.key : "";
    const secondTab = this.afterTab;
    this.afterTab = key === "\t";
    if (this.readline.press(stroke) || this.signal(key)) return;
    if (key === "\r") this.enter();
    else if (key === control("d")) void this.client.send({ type: "end_of_input" });
    else if (key === control("l")) this.screen.print(CLEAR);
    else if (key === "\t" && this.prompt.mode === "input") this.readline.line.insert(key);
    else if (key === "\t") void this.complete(secondTab);
  }

  private signal(key: string): boolean {
    if (key === control("c")) {
      this.sent = [];
      void this.client.send({
        type: "interrupt",
        abandoned: [...this.visible(this.readline.take())].slice(0, ABANDONED_SHOWN).join(""),
      });
    } else if (key === control("z")) void this.client.send({ type: "suspend" });
    else return false;
    return true;
  }

  private enter(): void {
    // An offered command may have several lines.
    for (const text of this.readline.take().split("\n")) {
      if (this.prompt.mode === "command" && !this.sent.length) this.readline.history.add(text);
      const line = { shown: this.visible(text), acknowledged: false };
      this.sent.push(line);
      void this.client.send({ type: "line", text }).then(() => {
        line.acknowledged = true;
        this.redraw();
      });
    }
  }

  private async complete(list: boolean): Promise<void> {
    const { line } = this.readline;
    this.held = [];
    const found = await Promise.race([
      this.client.ask({ type: "complete", line: line.before }).catch(() => undefined),
      new Promise<undefined>((giveUp) => setTimeout(giveUp, COMPLETION_PATIENCE_MS)),
    ]);
    if (found?.insert) {
      line.insert(found.insert);
      this.afterTab = false;
    } else if (list && found?.candidates.length) {
      const names = inColumns(found.candidates, this.screen.columns);
      this.screen.print(`${this.prompt.text ?? ""}${printable(line.text)}\n${names}`);
    }
    const { held } = this;
    this.held = undefined;
    this.pressAll(held);
  }

  private redraw(): void {
    const { mode, text: promptText = "" } = this.prompt;
    if (mode !== "busy") this.sent = this.sent.filter((line) => !line.acknowledged);
    if (mode === "command" && this.historyOutdated) void this.loadHistory();
    if (mode === "keys") {
      this.screen.show(undefined);
      return;
    }
    const { line, searchPrompt } = this.readline;
    const typedAhead = this.sent
      .slice(0, TYPED_AHEAD_SHOWN)
      .map(({ shown }) => `${printable(shown)}\n`);
    this.screen.show({
      before:
        (searchPrompt ?? promptText + typedAhead.join("")) + printable(this.visible(line.before)),
      after: printable(this.visible(line.after)),
    });
  }
}
