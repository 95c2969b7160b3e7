import { batch, computed, signal } from "@preact/signals";
import { gettext } from "../i18n";
import { type Link, MAX_FILE_SIZE } from "../lab/messages";
import { asText, fromBase64, toBase64 } from "./bytes";

interface Stored {
  text: string;
  version: string;
}

/** Unsaved text, and what the file held when the editing began. */
export interface Draft {
  text: string;
  base: Stored;
}

/** A file open in the editor. Typed text is replaced only when the student says so. */
export class Buffer {
  readonly text = signal("");
  readonly base = signal<Stored | undefined>(undefined);
  /** What the file holds now, if something else changed it under unsaved text. */
  readonly conflict = signal<Stored | undefined>(undefined);
  readonly problem = signal("");
  readonly writable = signal(true);
  readonly binary = signal(false);
  readonly dirty = computed(() => this.text.value !== (this.base.value?.text ?? ""));
  private lastSent: string | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly path: string,
    private readonly link: Link,
    draft?: Draft,
  ) {
    this.text.value = draft?.text ?? "";
    this.base.value = draft?.base;
  }

  get draft(): Draft | undefined {
    const base = this.base.value;
    return base && this.dirty.value ? { text: this.text.value, base } : undefined;
  }

  refresh(): Promise<void> {
    return this.inTurn(() => this.read());
  }

  /** Resolves to whether the file now holds the text. */
  save(): Promise<boolean> {
    return this.inTurn(async () => {
      const text = this.text.value;
      const bytes = new TextEncoder().encode(text);
      const tooLarge = bytes.length > MAX_FILE_SIZE;
      this.problem.value = tooLarge ? gettext("A file can hold at most 2 MiB.") : "";
      if (tooLarge || !this.base.value) return false;
      this.lastSent = text;
      await this.link.send({
        type: "save_file",
        path: this.path,
        content: toBase64(bytes),
        base_version: this.base.value.version,
      });
      await this.read();
      return this.base.value.text === text && !this.problem.value;
    });
  }

  resolve(keep: "mine" | "theirs"): void {
    const theirs = this.conflict.value;
    if (!theirs) return;
    batch(() => {
      this.base.value = theirs;
      this.conflict.value = undefined;
      if (keep === "theirs") this.text.value = theirs.text;
    });
    if (keep === "mine") void this.save();
  }

  /** Each save needs the version that the one before it left. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result;
    return result;
  }

  private async read(): Promise<void> {
    const file = await this.link
      .ask({ type: "read_file", path: this.path })
      .catch((error: Error) => {
        if (!this.base.value) this.problem.value = error.message;
      });
    if (!file) return;
    const text = asText(fromBase64(file.content));
    const stored = { text: text ?? "", version: file.version };
    const known = [this.base.value?.text, this.text.value, this.lastSent].includes(stored.text);
    batch(() => {
      if (!this.base.value) this.problem.value = "";
      const inConflict = this.dirty.value && !known;
      if (!this.dirty.value && stored.text !== this.lastSent) this.text.value = stored.text;
      if (!inConflict) this.base.value = stored;
      this.conflict.value = inConflict ? stored : undefined;
      this.binary.value = text === undefined && !this.dirty.value;
      this.writable.value = file.writable;
    });
    this.lastSent = undefined;
  }
}
