export interface Match {
  index: number;
  offset: number;
}

/** Earlier commands, and which of them is on show. Edits to one last until Enter, as in bash. */
export class History {
  private lines: string[] = [];
  private edits = new Map<number, string>();
  private browsing: number | undefined;

  get position(): number {
    return this.browsing ?? this.lines.length;
  }

  load(lines: string[]): void {
    if (this.browsing === undefined) this.lines = lines;
  }

  add(line: string): void {
    if (line.trim() && line !== this.lines.at(-1)) this.lines.push(line);
  }

  stopBrowsing(): void {
    this.edits.clear();
    this.browsing = undefined;
  }

  /** Moves to the entry at `index` and returns it. `shown` is kept as the edit of the one left. */
  go(index: number, shown: string): string {
    this.edits.set(this.position, shown);
    this.browsing = Math.max(0, Math.min(index, this.lines.length));
    return this.edits.get(this.browsing) ?? this.lines[this.browsing] ?? "";
  }

  /** The newest entry at or before `from` that holds `text`. */
  find(text: string, from: number): Match | undefined {
    for (let index = Math.min(from, this.lines.length - 1); index >= 0; index--) {
      const offset = this.lines[index]?.lastIndexOf(text) ?? -1;
      if (offset >= 0) return { index, offset };
    }
    return undefined;
  }

  lastArgument(commandsBack: number): string {
    return this.lines[this.lines.length - commandsBack]?.trim().split(/\s+/).at(-1) ?? "";
  }
}
