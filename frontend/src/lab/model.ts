import { signal } from "@preact/signals";
import type {
  Delta,
  FileEntry,
  JobChanged,
  JobView,
  Layout,
  NodeRun,
  ReservationView,
} from "./wire";

/** What events and panels both say of a job. */
export type Job = Omit<JobChanged, "type" | "exit_code">;
export type Phase = "waiting" | "running" | "ended";
const WAITING = /^(PENDING|REQUEUE)/;
const RUNNING = /^(RUNNING|CONFIGURING|COMPLETING|SUSPENDED)/;

export function phase({ state }: Pick<Job, "state">): Phase {
  return WAITING.test(state) ? "waiting" : RUNNING.test(state) ? "running" : "ended";
}

/** Ended in a way that its owner did not ask for. */
export function failed(job: Pick<Job, "state">): boolean {
  return phase(job) === "ended" && !/^(COMPLETED|CANCELLED)/.test(job.state);
}

/** Merges changed runs of nodes into the known ones, splitting a run where they overlap. */
export function overlay(runs: NodeRun[], changed: NodeRun[]): NodeRun[] {
  const byNode: NodeRun[] = [];
  for (const run of [...runs, ...changed]) {
    for (let node = run.span[0]; node < run.span[1]; node++) byNode[node] = run;
  }
  const result: NodeRun[] = [];
  byNode.forEach((run, node) => {
    const last = result.at(-1);
    if (last && byNode[node - 1] === run) last.span[1]++;
    else result.push({ ...run, span: [node, node + 1] });
  });
  return result;
}

function updated<K, V>(
  old: Iterable<[K, V]>,
  changed: V[],
  removed: K[],
  key: (value: V) => K,
): Map<K, V> {
  const result = new Map(old);
  for (const gone of removed) result.delete(gone);
  for (const value of changed) result.set(key(value), value);
  return result;
}

/** What the open panels have been told, kept up to date from deltas. */
export class PanelData {
  readonly layout = signal<Layout | undefined>(undefined);
  readonly jobs = signal(new Map<number, JobView>());
  readonly omitted = signal(0);
  readonly reservations = signal<ReservationView[]>([]);
  readonly nodes = signal<NodeRun[]>([]);
  readonly home = signal("");
  /** The laptop's home folder, or empty if the lab has no laptop. */
  readonly laptop = signal("");
  readonly files = signal(new Map<string, FileEntry>());
  readonly filesTruncated = signal(false);

  /** Files are kept: their next delta says whether it replaces the whole tree. */
  forget(): void {
    this.jobs.value = new Map();
    this.omitted.value = 0;
    this.reservations.value = [];
    this.nodes.value = [];
  }

  apply(delta: Delta): void {
    switch (delta.type) {
      case "layout":
        this.forget();
        this.layout.value = delta;
        break;
      case "jobs":
        this.jobs.value = updated(this.jobs.value, delta.changed, delta.removed, (job) => job.id);
        this.omitted.value = delta.omitted;
        break;
      case "reservations":
        this.reservations.value = delta.reservations;
        break;
      case "nodes":
        this.nodes.value = overlay(this.nodes.value, delta.changed);
        break;
      case "files":
        this.home.value = delta.home;
        this.laptop.value = delta.laptop ?? "";
        this.filesTruncated.value = delta.truncated;
        this.files.value = updated(
          delta.complete ? [] : this.files.value,
          delta.changed,
          delta.removed,
          (file) => file.path,
        );
    }
  }
}
