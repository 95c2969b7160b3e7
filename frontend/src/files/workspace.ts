import { computed, effect, signal, untracked } from "@preact/signals";
import { gettext } from "../i18n";
import type { Session } from "../lab/session";
import type { LabEvent } from "../lab/wire";
import { recall, remember } from "../storage";
import { Buffer, type Draft } from "./buffer";
import { baseName } from "./bytes";
import { readFile } from "./transfer";

/** The open files by path, each with its draft if it has one. */
type OpenFiles = Record<string, Draft | null>;

/**
 * The editor's open files. They and their drafts are kept in the browser's storage. All tabs of a
 * lab share one draft of each file: the tab in which it was last edited writes it, and others follow.
 */
export class Workspace {
  readonly buffers = signal<Buffer[]>([]);
  readonly active = signal<Buffer | undefined>(undefined);
  readonly hasUnsaved = computed(() => this.buffers.value.some((buffer) => buffer.dirty.value));
  /** Set when the editor should take the keyboard, and cleared when it has. */
  readonly wantsFocus = signal(false);
  private readonly key: string;
  /** Files that were open on an earlier visit, and have not been read or asked for since. */
  private readonly restored = new WeakSet<Buffer>();
  private readonly stopStoring = new Map<Buffer, () => void>();

  constructor(private readonly session: Session) {
    const { lab, mode } = session.config;
    this.key = `batchlab:files:${mode}:${lab}`;
    for (const [path, draft] of Object.entries(recall<OpenFiles>(this.key, {})))
      this.restored.add(this.add(path, draft ?? undefined));
    this.active.value =
      this.buffers.value.find((buffer) => buffer.dirty.value) ?? this.buffers.value.at(-1);
    // One that has since been moved or deleted would otherwise show as a new, empty file.
    effect(() => {
      const buffer = this.active.value;
      if (!buffer?.base.value || !this.restored.delete(buffer)) return;
      if (!buffer.base.value.version && !buffer.dirty.value) untracked(() => this.close(buffer));
    });
    addEventListener("storage", ({ key, oldValue, newValue }) => {
      if (key === this.key && newValue)
        this.adoptDrafts(JSON.parse(oldValue ?? "{}"), JSON.parse(newValue));
    });
    session.listen((events, fresh) => {
      if (!fresh) for (const event of events) this.follow(event);
    });
  }

  open(path: string): void {
    const buffer = this.find(path) ?? this.add(path);
    this.restored.delete(buffer);
    if (this.active.value === buffer) void buffer.refresh(); // any other is read as it is shown
    this.active.value = buffer;
    this.wantsFocus.value = true;
  }

  close(buffer: Buffer): void {
    this.stopStoring.get(buffer)?.();
    this.stopStoring.delete(buffer);
    this.store(buffer.path, undefined);
    this.buffers.value = this.buffers.value.filter((other) => other !== buffer);
    if (this.active.value === buffer) this.active.value = this.buffers.value.at(-1);
  }

  private find(path: string): Buffer | undefined {
    return this.buffers.value.find((buffer) => buffer.path === path);
  }

  private add(path: string, draft?: Draft): Buffer {
    const buffer = new Buffer(
      path,
      { send: (input) => this.session.send(input), read: () => readFile(this.session, path) },
      draft,
    );
    this.buffers.value = [...this.buffers.value, buffer];
    // Writing back what came from another tab could overwrite what has been typed there since.
    let stored = path in recall<OpenFiles>(this.key, {}) ? JSON.stringify(draft ?? null) : "";
    const stop = effect(() => {
      const latest = buffer.draft ?? null;
      const changed = stored !== JSON.stringify(latest);
      stored = JSON.stringify(latest);
      if (changed && !buffer.editedElsewhere) untracked(() => this.store(path, latest));
    });
    this.stopStoring.set(buffer, stop);
    return buffer;
  }

  private store(path: string, draft: Draft | null | undefined): void {
    if (remember(this.key, { ...recall<OpenFiles>(this.key, {}), [path]: draft }) || !draft) return;
    this.session.notices.report(
      "warning",
      gettext("This browser cannot keep your unsaved text. Save before you reload."),
    );
  }

  private adoptDrafts(before: OpenFiles, after: OpenFiles): void {
    for (const path of Object.keys({ ...before, ...after })) {
      const draft = after[path] ?? undefined;
      if (JSON.stringify(draft) === JSON.stringify(before[path] ?? undefined)) continue;
      const buffer = this.find(path) ?? (draft && this.add(path, draft));
      buffer?.adopt(draft);
      this.active.value ??= buffer;
    }
  }

  private follow(event: LabEvent): void {
    if (event.type === "save_refused") {
      const buffer = this.find(event.path);
      if (!buffer)
        this.session.notices.report("danger", `${baseName(event.path)}: ${event.reason}`);
      else if (!event.conflict) buffer.saveError.value = event.reason;
    }
    if (event.type !== "entered" || /^\s*(edit|emacs)\b/.test(event.text)) return;
    const named = event.text.split(/\s+/).map(baseName);
    for (const { path, dirty } of this.buffers.value) {
      const name = baseName(path);
      if (dirty.value && named.includes(name)) {
        this.session.notices.report(
          "warning",
          gettext("Your changes to %(name)s are not saved, so that command did not see them.", {
            name,
          }),
        );
      }
    }
  }
}
