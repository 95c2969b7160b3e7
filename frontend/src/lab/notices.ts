import { signal } from "@preact/signals";
import { moment } from "../format";
import { gettext } from "../i18n";
import { failed, phase } from "./model";
import type { JobChanged } from "./wire";

const MOST_SHOWN = 4;

export interface Notice {
  /** A notice replaces an earlier one with the same key. */
  key: string;
  tone: "info" | "success" | "warning" | "danger";
  text: string;
  /** Stays until it is dismissed. */
  lasting?: boolean;
  job?: JobChanged;
}

export class Notices {
  readonly shown = signal<Notice[]>([]);

  add(notice: Notice): void {
    const all = [...this.shown.value.filter(({ key }) => key !== notice.key), notice];
    // One skip can bring dozens. Messages and failures are the last to make room.
    const weight = ({ lasting, tone }: Notice) =>
      lasting ? 2 : Number(tone === "warning" || tone === "danger");
    const kept = all
      .slice(0, -1)
      .sort((a, b) => weight(a) - weight(b))
      .slice(1 - MOST_SHOWN);
    this.shown.value = all.filter((each) => each === notice || kept.includes(each));
  }

  report(tone: Notice["tone"], text: string): void {
    this.add({ key: text, tone, text, lasting: tone === "danger" });
  }

  dismiss(key: string): void {
    this.shown.value = this.shown.value.filter((notice) => notice.key !== key);
  }

  jobChanged(job: JobChanged): void {
    const tone = failed(job) ? "warning" : job.state === "COMPLETED" ? "success" : "info";
    this.dismiss(`${job.id} waiting`);
    this.add({ key: `${job.id} ${phase(job)}`, job, tone, text: news(job) });
  }
}

function news(job: JobChanged): string {
  const [start, end] = [moment(job.start), moment(job.end ?? job.start)];
  const values = { job: job.label, state: job.state, start, end };
  if (phase(job) === "waiting") return gettext("Job %(job)s is waiting in the queue.", values);
  if (job.state === "SUSPENDED") return gettext("Job %(job)s is suspended.", values);
  if (phase(job) === "running") return gettext("Job %(job)s started at %(start)s.", values);
  return gettext("Job %(job)s ended at %(end)s: %(state)s.", values);
}
