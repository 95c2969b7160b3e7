import { computed, effect, signal, untracked } from "@preact/signals";
import { gettext } from "../i18n";
import type { LabEvent } from "../lab/messages";
import type { Session } from "../lab/session";
import { recall, remember } from "../storage";
import { Buffer, type Draft } from "./buffer";
import { baseName } from "./bytes";

type Kept = Record<string, Draft | null>;

/** The editor's tabs. They and their unsaved text are kept in the browser across reloads. */
export class Workspace {
  readonly buffers = signal<Buffer[]>([]);
  readonly active = signal<Buffer | undefined>(undefined);
  readonly hasUnsaved = computed(() => this.buffers.value.some((buffer) => buffer.dirty.value));
  /** Set when the editor should take the keyboard, and cleared when it has. */
  readonly wantsFocus = signal(false);
  private readonly key: string;

  constructor(private readonly session: Session) {
    const { lab, mode } = session.config;
    this.key = `batchlab:files:${mode}:${lab}`;
    // This tab's own notes come first: another tab may hold other drafts of the same files.
    const kept = recall<Kept>(this.key, recall<Kept>(this.key, {}), "sessionStorage");
    this.buffers.value = Object.entries(kept).map(
      ([path, draft]) => new Buffer(path, session, draft ?? undefined),
    );
    this.active.value =
      this.buffers.value.find((buffer) => buffer.dirty.value) ?? this.buffers.value.at(-1);
    this.keepDrafts(kept);
    session.listen((events, fresh) => {
      if (!fresh) for (const event of events) this.follow(event);
    });
  }

  open(path: string): void {
    const buffer = this.find(path) ?? new Buffer(path, this.session);
    if (!this.find(path)) this.buffers.value = [...this.buffers.value, buffer];
    this.active.value = buffer;
    this.wantsFocus.value = true;
    void buffer.refresh();
  }

  close(buffer: Buffer): void {
    this.buffers.value = this.buffers.value.filter((other) => other !== buffer);
    if (this.active.value === buffer) this.active.value = this.buffers.value.at(-1);
  }

  private find(path: string): Buffer | undefined {
    return this.buffers.value.find((buffer) => buffer.path === path);
  }

  private keepDrafts(restored: Kept): void {
    let previous = restored;
    effect(() => {
      const kept: Kept = Object.fromEntries(
        this.buffers.value.map(({ path, draft }) => [path, draft ?? null]),
      );
      const ofOtherTabs = Object.entries(recall<Kept>(this.key, {})).filter(
        ([path, draft]) => draft && !kept[path] && draft.text !== previous[path]?.text,
      );
      previous = kept;
      remember(this.key, kept, "sessionStorage");
      if (
        !remember(this.key, { ...kept, ...Object.fromEntries(ofOtherTabs) }) &&
        this.hasUnsaved.value
      ) {
        untracked(() =>
          this.session.notices.report(
            "warning",
            gettext("This browser cannot keep your unsaved text. Save before you reload."),
          ),
        );
      }
    });
  }

  private follow(event: LabEvent): void {
    if (event.type === "save_refused") {
      const buffer = this.find(event.path);
      if (!buffer)
        this.session.notices.report("danger", `${baseName(event.path)}: ${event.reason}`);
      else if (!event.conflict) buffer.problem.value = event.reason;
    }
    if (event.type !== "entered" || /^\s*(edit|nano|vim?)\b/.test(event.text)) return;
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
