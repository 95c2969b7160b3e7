import { computed, effect, type Signal, signal } from "@preact/signals";
import type { Buffer } from "../files/buffer";
import { Workspace } from "../files/workspace";
import { phase } from "../lab/model";
import { Session } from "../lab/session";
import type { PageConfig, Panel } from "../lab/wire";
import { dockOpen } from "../preferences";
import { attach } from "../terminal/attach";
import type { Console } from "../terminal/console";
import { Emulator } from "../terminal/emulator";

export type View = NonNullable<PageConfig["panels"]>[number];

const PANELS: Record<View, Panel[]> = {
  files: ["files"],
  schedule: ["schedule"],
  nodes: ["map"],
  jobs: ["schedule"],
  graph: ["schedule"],
  runs: [],
  rewind: [],
};

/** The state that the page's parts share, and the actions that involve more than one part. */
export class Lab {
  readonly session: Session;
  readonly emulator = new Emulator();
  readonly console: Console;
  readonly workspace: Workspace;
  readonly view = signal<View>("schedule");
  readonly dockOpen: Signal<boolean>;
  readonly selectedJob = signal<number | undefined>(undefined);
  /** The jobs that hold back the selected one. */
  readonly blockers = signal<number[]>([]);
  readonly hasLiveJobs = computed(() =>
    [...this.session.ownJobs.value.values()].some((job) => phase(job) !== "ended"),
  );

  private beforeEditing: { view: View; open: boolean } | undefined;

  constructor(config: PageConfig) {
    this.session = new Session(config);
    this.console = attach(this.emulator, this.session);
    this.workspace = new Workspace(this.session);
    const hasUnsaved = this.workspace.hasUnsaved.value;
    // A lesson that needs no panel starts without one, and leaves the preference alone.
    this.dockOpen = config.panels?.length === 0 ? signal(hasUnsaved) : dockOpen;
    const first = (config.panels ?? ["schedule" as const]).find((view) => this.offers(view));
    this.view.value = (!hasUnsaved && first) || "files";
    this.subscribeToOpenPanel();
    this.session.listen((events, fresh) => {
      if (fresh) this.selectedJob.value = undefined;
      if (fresh || config.mode !== "student") return;
      for (const event of events) if (event.type === "open_editor") this.edit(event.path);
    });
    // Ctrl-W is a key of bash and nano but closes a browser's tab, so ask before anything is lost.
    addEventListener("beforeunload", (event) => {
      const { console, workspace, session } = this;
      const isTyping = console.hasUnsentText || (session.hasScreen.value && session.canAct.value);
      if (isTyping || workspace.hasUnsaved.value || session.connection.hasUnsavedInput)
        event.preventDefault();
    });
  }

  /** Whether the exercise allows this panel. */
  offers(view: View): boolean {
    const { session } = this;
    if (view === "schedule" || view === "graph") return session.offers("schedule");
    if (view === "nodes") return session.offers("map");
    if (view !== "rewind") return true;
    return (
      session.config.mode === "student" && (session.offers("rewind") || session.offers("what_if"))
    );
  }

  show(view: View): void {
    this.view.value = view;
    this.dockOpen.value = true;
  }

  edit(path: string): void {
    this.workspace.open(path);
    if (this.view.value !== "files" || !this.dockOpen.value)
      this.beforeEditing = { view: this.view.value, open: this.dockOpen.value };
    this.show("files");
    this.revealDock();
  }

  /** Back to the terminal and, after the last file, to the panel that the editor replaced. */
  finishEditing(buffer: Buffer): void {
    this.workspace.close(buffer);
    if (this.beforeEditing && !this.workspace.active.value) {
      this.view.value = this.beforeEditing.view;
      this.dockOpen.value = this.beforeEditing.open;
      this.beforeEditing = undefined;
    }
    this.focusTerminal();
  }

  inspect(job: number): void {
    this.selectedJob.value = job;
    const showsDetails = PANELS[this.view.value].includes("schedule");
    this.show(
      showsDetails ? this.view.value : this.session.offers("schedule") ? "schedule" : "jobs",
    );
    this.revealDock();
  }

  offer(command: string): void {
    if (!this.session.canAct.value) return;
    this.console.offer(command);
    this.emulator.terminal.scrollToBottom();
    this.focusTerminal();
  }

  focusTerminal(): void {
    this.emulator.terminal.focus();
    this.emulator.reveal();
  }

  /** Focus the terminal, unless that would open an on-screen keyboard that nobody asked for. */
  resumeTyping(): void {
    if (matchMedia("(pointer: fine)").matches) this.emulator.terminal.focus();
  }

  /** On a phone the page scrolls, and the panels are below the terminal. */
  private revealDock(): void {
    requestAnimationFrame(() =>
      document.querySelector(".dock")?.scrollIntoView({ block: "nearest" }),
    );
  }

  private subscribeToOpenPanel(): void {
    const visible = signal(!document.hidden);
    document.addEventListener("visibilitychange", () => {
      visible.value = !document.hidden;
    });
    effect(() => {
      const wanted = visible.value && this.dockOpen.value ? PANELS[this.view.value] : [];
      this.session.connection.watch(
        wanted.filter((panel) => panel === "files" || this.session.offers(panel)),
      );
    });
  }
}
