const graphemes = new Intl.Segmenter();

/** The text being typed, with readline's motions. Positions are offsets into `text`. */
export class Line {
  text = "";
  cursor = 0;
  private killed = "";
  private earlier: [text: string, cursor: number][] = [];

  get before(): string {
    return this.text.slice(0, this.cursor);
  }

  get after(): string {
    return this.text.slice(this.cursor);
  }

  get previousCharacter(): number {
    return graphemes.segment(this.text).containing(this.cursor - 1)?.index ?? 0;
  }

  get nextCharacter(): number {
    const character = graphemes.segment(this.text).containing(this.cursor);
    return character ? character.index + character.segment.length : this.cursor;
  }

  get previousWord(): number {
    return this.startOfLast(/[\p{L}\p{M}\p{N}]+/gu);
  }

  /** Ctrl-W's idea of a word: anything between blanks. */
  get previousArgument(): number {
    return this.startOfLast(/\S+/g);
  }

  get nextWord(): number {
    const word = /[\p{L}\p{M}\p{N}]+/u.exec(this.after);
    return word ? this.cursor + word.index + word[0].length : this.text.length;
  }

  set(text: string, cursor = text.length): void {
    this.text = text;
    this.cursor = cursor;
    this.earlier = [];
  }

  insert(text: string): void {
    this.replace(this.cursor, this.cursor, text);
  }

  deleteTo(position: number): string {
    const [from, to] = [Math.min(position, this.cursor), Math.max(position, this.cursor)];
    const deleted = this.text.slice(from, to);
    this.replace(from, to, "");
    return deleted;
  }

  /** Kills in a row are yanked back as one piece. */
  killTo(position: number, joinsLastKill: boolean): void {
    const backwards = position < this.cursor;
    const text = this.deleteTo(position);
    if (!text) return;
    const kept = joinsLastKill ? this.killed : "";
    this.killed = backwards ? text + kept : kept + text;
  }

  yank(): void {
    this.insert(this.killed);
  }

  transpose(): void {
    if (this.cursor === 0) return;
    const middle = this.after ? this.cursor : this.previousCharacter;
    if (middle === 0) return;
    this.cursor = middle;
    const [from, to] = [this.previousCharacter, this.nextCharacter];
    this.replace(from, to, this.text.slice(middle, to) + this.text.slice(from, middle));
  }

  undo(): void {
    [this.text, this.cursor] = this.earlier.pop() ?? [this.text, this.cursor];
  }

  private replace(from: number, to: number, text: string): void {
    this.earlier.push([this.text, this.cursor]);
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.cursor = from + text.length;
  }

  private startOfLast(word: RegExp): number {
    return [...this.before.matchAll(word)].at(-1)?.index ?? 0;
  }
}
