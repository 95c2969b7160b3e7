import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { gettext } from "../i18n";
import type { Client, KnownQuery } from "./client";
import { Clock } from "./clock";
import { Connection } from "./connection";
import { PanelData } from "./model";
import { Notices } from "./notices";
import type {
  Aid,
  Feedback,
  Frame,
  Input,
  JobChanged,
  LabEvent,
  PageConfig,
  Prompt,
  Standing,
  Update,
} from "./wire";

/** With `fresh`, the events are old scrollback, which replaces what was shown. */
type Listener = (events: LabEvent[], fresh: boolean) => void;

/** The page's copy of a lab's state, kept current from the server's updates. */
export class Session implements Client {
  readonly clock = new Clock();
  readonly panels = new PanelData();
  readonly notices = new Notices();
  readonly mode = signal<Prompt["mode"] | undefined>(undefined);
  /** Whether a full-screen program shows. */
  readonly hasScreen = signal(false);
  readonly ownJobs = signal(new Map<number, JobChanged>());
  readonly grade = signal<Feedback | undefined>(undefined);
  readonly standing = signal<Standing | undefined>(undefined);
  /** Counts the updates that had events. Views repeat their queries when it changes. */
  readonly revision = signal(0);
  readonly canAct = computed(
    () => this.config.mode === "student" && !(this.standing.value ?? this.config).read_only,
  );
  readonly connection: Connection;
  /** What the lab said to the latest answer. */
  answerReceipt = "";
  /** This is called with every frame, after the events of its update. */
  onFrame: (frame: Frame | undefined) => void = () => {};
  private readonly listeners: Listener[] = [];

  constructor(readonly config: PageConfig) {
    const url = new URL(config.socket, location.href.replace(/^http/, "ws"));
    this.connection = new Connection(url.href, (update) => batch(() => this.apply(update)));
    effect(() => {
      const status = this.connection.status.value;
      if (status !== "connected") this.clock.stop();
      untracked(() => this.noteOutage(status === "reconnecting"));
    });
  }

  offers(aid: Aid): boolean {
    return !this.config.hidden.includes(aid);
  }

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  send(input: Input | Promise<Input | undefined>): Promise<boolean> {
    if ("type" in input && input.type === "interrupt") this.clock.forgetSkips();
    return this.connection.send(input);
  }

  ask<Q extends KnownQuery>(query: Q) {
    return this.connection.ask(query);
  }

  setGrade(grade: Feedback): void {
    const before = this.grade.value?.checks ?? [];
    this.grade.value = grade;
    for (const { name, title, passed } of grade.checks) {
      if (passed && before.some((old) => old.name === name && !old.passed)) {
        this.notices.report("success", gettext("Check passed: %(title)s", { title }));
      }
    }
  }

  private noteOutage(offline: boolean): void {
    const text = gettext("The connection is lost. What you type or save is sent when it is back.");
    if (!offline || !this.canAct.value) this.notices.dismiss(text);
    else this.notices.add({ key: text, tone: "warning", text, lasting: true });
  }

  private apply(update: Update): void {
    const { fresh = false, steps = [], prompt, clock, standing } = update;
    const events = [...steps.flatMap((step) => step.events), ...(prompt ? [prompt] : [])];
    if (fresh) {
      this.clock.forgetSkips();
    }
    if (this.standing.value && standing && standing.attempt !== this.standing.value.attempt) {
      this.notices.shown.value = [];
    }
    this.trackJobs([...events, ...(update.jobs ?? [])], fresh);
    for (const event of events) {
      if (event.type === "prompt") this.mode.value = event.mode;
      else if (!fresh) this.announce(event);
    }
    if (fresh || events.length) {
      for (const listener of this.listeners) listener(events, fresh);
      this.revision.value++;
    }
    this.onFrame(update.screen ?? undefined);
    this.hasScreen.value = Boolean(update.screen);
    if (clock) this.clock.set(clock.now, clock.speed);
    for (const { error } of update.refused ?? []) this.notices.report("danger", error);
    if (update.panels_fresh) this.panels.forget();
    for (const delta of update.panels ?? []) this.panels.apply(delta);
    if (update.grade) this.setGrade(update.grade);
    if (standing) this.standing.value = standing;
    if (standing && standing.version !== this.config.version) location.reload();
  }

  private trackJobs(events: LabEvent[], fresh: boolean): void {
    const changed = events.filter((event) => event.type === "job_changed");
    if (!fresh && !changed.length) return;
    const kept = fresh ? [] : this.ownJobs.value;
    this.ownJobs.value = new Map([...kept, ...changed.map((job) => [job.id, job] as const)]);
  }

  private announce(event: LabEvent): void {
    if (event.type === "job_changed") this.notices.jobChanged(event);
    if (event.type === "notice") {
      const { kind, text } = event;
      if (kind === "answer") this.answerReceipt = text;
      this.notices.add({
        key: text,
        text,
        tone: kind === "limit" ? "warning" : "info",
        lasting: kind === "injection",
      });
    }
  }
}
