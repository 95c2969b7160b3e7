import { batch, computed, signal } from "@preact/signals";
import { gettext } from "../i18n";
import { type Client, MAX_FILE_SIZE } from "../lab/client";
import { OfflineError } from "../lab/connection";
import type { Input } from "../lab/wire";
import { asPicture, asText, toBase64 } from "./bytes";
import type { LabFile } from "./transfer";

/** A file's text in the lab. The version is "" if there is no such file. */
interface Stored {
  text: string;
  version: string;
}

/** Unsaved text, and what the file held when the editing began. */
export interface Draft {
  text: string;
  base: Stored;
}

export interface FileStore extends Pick<Client, "send"> {
  read(path: string): Promise<LabFile>;
}

/** A file open in the editor. Typed text is replaced only when the student says so. */
export class Buffer {
  readonly text = signal("");
  /** What the text was loaded from or saved as. Missing if there is nothing to show. */
  readonly base = signal<Stored | undefined>(undefined);
  /** What the lab holds now, if the file is gone or was changed under unsaved text. */
  readonly conflict = signal<Stored | undefined>(undefined);
  readonly readError = signal("");
  readonly saveError = signal("");
  readonly savesUnderWay = signal(0);
  readonly writable = signal(true);
  readonly binary = signal(false);
  readonly picture = signal<string | undefined>(undefined);
  readonly dirty = computed(() => this.text.value !== (this.base.value?.text ?? ""));
  /** Whether the latest edit was made in another browser tab. */
  editedElsewhere = false;
  private lastSent: string | undefined;
  /** Reads and saves run one at a time, since each save needs the version that the last left. */
  private queue: Promise<unknown> = Promise.resolve();
  private waitingRead: Promise<unknown> | undefined;

  constructor(
    readonly path: string,
    private readonly store: FileStore,
    draft?: Draft,
  ) {
    this.text.value = draft?.text ?? "";
    this.base.value = draft?.base;
  }

  get draft(): Draft | undefined {
    const base = this.base.value;
    return base && this.dirty.value ? { text: this.text.value, base } : undefined;
  }

  edit(text: string): void {
    if (text === this.text.value) return;
    this.editedElsewhere = false;
    this.text.value = text;
  }

  /** Take over another tab's draft. Without one, that tab has saved or discarded it. */
  adopt(draft: Draft | undefined): void {
    const sameBase = draft?.base.version === this.base.value?.version;
    this.editedElsewhere = true;
    batch(() => {
      if (draft) this.base.value = draft.base;
      this.text.value = draft?.text ?? this.base.value?.text ?? "";
    });
    if (!sameBase) void this.refresh();
  }

  refresh(): Promise<unknown> {
    // A growing file asks faster than it can be read, and one waiting read serves them all.
    if (this.queue === this.waitingRead) return this.queue;
    const read: Promise<void> = this.queue.then(() => {
      if (this.waitingRead === read) this.waitingRead = undefined;
      return this.read();
    });
    this.queue = this.waitingRead = read;
    return read;
  }

  /** Resolves to whether the file now holds the text. It goes ahead of whatever is typed next. */
  async save(): Promise<boolean> {
    const text = this.text.value;
    this.editedElsewhere = false;
    this.savesUnderWay.value++;
    this.queue = this.store.send(this.queue.then(() => this.prepareSave(text)));
    await this.refresh();
    this.savesUnderWay.value--;
    return this.base.value?.text === text && !this.conflict.value && !this.saveError.value;
  }

  resolve(keep: "mine" | "theirs"): void {
    const theirs = this.conflict.value;
    if (!theirs) return;
    this.editedElsewhere = false;
    batch(() => {
      this.base.value = theirs;
      this.conflict.value = undefined;
      if (keep === "theirs") this.text.value = theirs.text;
    });
    if (keep === "mine") void this.save();
  }

  private prepareSave(text: string): Input | undefined {
    const [base, bytes] = [this.base.value, new TextEncoder().encode(text)];
    const tooLarge = bytes.length > MAX_FILE_SIZE;
    this.saveError.value = tooLarge ? gettext("Not saved: the editor saves at most 2 MiB.") : "";
    if (tooLarge || !base || this.conflict.value) return undefined;
    this.lastSent = text;
    const content = toBase64(bytes);
    return { type: "save_file", path: this.path, content, base_version: base.version };
  }

  private async read(): Promise<void> {
    try {
      const file = await this.store.read(this.path);
      batch(() => this.compare(asText(file.bytes), file.version));
      this.picture.value = asPicture(this.path, file.bytes);
      this.writable.value = file.writable;
      this.readError.value = "";
    } catch (error) {
      this.readError.value = (error as Error).message;
      if (error instanceof OfflineError || this.dirty.value) return;
      // The file can no longer be read, so the text on show is out of date.
      batch(() => {
        this.base.value = this.conflict.value = this.picture.value = undefined;
        this.text.value = "";
      });
    }
  }

  private compare(text: string | undefined, version: string): void {
    const [base, stored] = [this.base.value, { text: text ?? "", version }];
    const gone = !version && Boolean(base?.version);
    const known = [base?.text, this.text.value, this.lastSent].includes(text) && text !== undefined;
    const inConflict = gone || (this.dirty.value && !known);
    this.conflict.value = inConflict ? stored : undefined;
    this.binary.value = text === undefined && !this.dirty.value;
    if (!inConflict) {
      if (!this.dirty.value && stored.text !== this.lastSent) this.text.value = stored.text;
      this.base.value = stored;
    }
    this.lastSent = undefined;
  }
}
