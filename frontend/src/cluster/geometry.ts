/** The charts' layout: positions and periods, with no drawing. */
import { DAY, HOUR, MINUTE, nodeNames, SECOND } from "../format";
import { phase } from "../lab/model";
import type { JobView, Layout, Millis, Span } from "../lab/wire";

export type Period = [from: Millis, to: Millis];

/** A job on the schedule. `bands` are ranges of the node axis, fractional on shared nodes. */
export interface Block {
  job: JobView;
  start: Millis;
  end: Millis;
  bands: Span[];
  /** Whether the block is an earlier stretch of a job that was suspended or requeued. */
  past?: boolean;
}

function stretches(job: JobView): Block[] {
  const past = (job.past ?? []).map(({ start, end, spans }) => ({
    job,
    start,
    end,
    bands: spans,
    past: true,
  }));
  if (job.start === null || !job.spans.length || job.in_pause) return past;
  const start = job.resumed ?? job.start;
  return [...past, { job, start, end: job.end ?? Infinity, bands: job.spans }];
}

/** With `stacked`, jobs that share a node each get a slice of its row. */
export function blocks(jobs: JobView[], stacked: boolean): Block[] {
  const placed = jobs.flatMap(stretches).sort((a, b) => a.start - b.start || a.job.id - b.job.id);
  if (!stacked) return placed;

  const slices = new Map<number, { top: number; bottom: number; end: Millis }[]>();
  function slice(node: number, { job, start, end }: Block): Span {
    const held = (slices.get(node) ?? [])
      .filter((other) => other.end > start)
      .sort((a, b) => a.top - b.top);
    let top = 0;
    for (const other of held) {
      if (other.top - top >= job.share - 1e-9) break;
      top = Math.max(top, other.bottom);
    }
    top = Math.min(top, 1 - job.share);
    slices.set(node, [...held, { top, bottom: top + job.share, end }]);
    return [node + top, node + top + job.share];
  }
  return placed.map((block) =>
    block.job.share >= 1
      ? block
      : { ...block, bands: block.bands.flatMap(indices).map((node) => slice(node, block)) },
  );
}

export function indices([first, stop]: Span): number[] {
  return Array.from({ length: stop - first }, (_, offset) => first + offset);
}

/** The parts of the node axis to choose from: partitions and, on a big cluster, even pieces. */
export function nodeRanges({ names, partitions }: Layout): Map<string, Span> {
  const length = Math.max(64, 2 ** Math.ceil(Math.log2(names.length / 40)));
  const pieces = indices([0, Math.ceil(names.length / length)]).map(
    (n): Span => [n * length, Math.min((n + 1) * length, names.length)],
  );
  const ranges = [
    ...Object.entries(partitions).map(([name, spans]): [string, Span] => [
      name,
      [spans[0]?.[0] ?? 0, spans.at(-1)?.[1] ?? 0],
    ]),
    ...pieces.map((span): [string, Span] => [nodeNames([span], names), span]),
  ];
  return new Map(ranges.filter(([, [first, stop]]) => stop > first && stop - first < names.length));
}

const STEPS = [
  ...[1, 5, 15, 30].map((n) => n * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 28, 364].map((n) => n * DAY),
];

/** The shortest round length of time that is at least `length`. */
export const roundStep = (length: Millis) => STEPS.find((step) => step >= length) ?? length;

export function ticks([from, to]: Period, most: number): Millis[] {
  const step = roundStep((to - from) / Math.max(most, 1));
  const first = Math.ceil(from / step);
  return indices([first, Math.floor(to / step) + 1]).map((n) => n * step);
}

/** Shows the student's latest jobs whole or, failing those, most of what is planned. */
export function fittingPeriod(jobs: JobView[], now: Millis): Period {
  const ahead = jobs.filter((job) => phase(job) !== "ended" && job.end !== null);
  const ends = (some: JobView[]) => some.map((job) => job.end ?? now).sort((a, b) => a - b);
  const ownEnd = ends(ahead.filter((job) => job.own)).at(-1);
  const usualEnd = ends(ahead)[Math.floor(ahead.length * 0.75)];
  const recent = jobs
    .filter((job) => job.own && (job.end ?? now) > now - DAY)
    .sort((a, b) => a.id - b.id)
    .slice(-8);
  const from = Math.min(now, ...recent.map((job) => job.submit));
  const idleEnd = recent.length
    ? now + (now - from) / 2
    : Math.min(usualEnd ?? now + HOUR, now + 2 * DAY);
  const to = Math.max(ownEnd ?? idleEnd, now + MINUTE);
  // Round ends keep the axis still while the clock runs.
  const step = roundStep((to - from) / 24);
  return [(Math.floor(from / step) - 1) * step, (Math.ceil(to / step) + 1) * step];
}

/** Zoom by `factor`, keeping still the point that is `at` (0 to 1) along the period. */
export function zoomed([from, to]: Period, factor: number, at = 0.5): Period {
  const length = Math.min(Math.max((to - from) * factor, 30 * SECOND), 400 * DAY);
  const start = from + (to - from - length) * at;
  return [start, start + length];
}

export function shifted([from, to]: Period, share: number): Period {
  return [from + (to - from) * share, to + (to - from) * share];
}

/** The jobs that wait for or are awaited by another, each a column after all that it awaits. */
export function dependencyColumns(jobs: Map<number, JobView>): JobView[][] {
  const awaited = new Set([...jobs.values()].flatMap((job) => job.depends_on.map(([, id]) => id)));
  const depths = new Map<number, number>();
  function depth(job: JobView): number {
    if (!depths.has(job.id)) {
      depths.set(job.id, 0); // scontrol can make a job wait for a later one, even in a circle
      const parents = job.depends_on.flatMap(([, id]) => jobs.get(id) ?? []);
      depths.set(job.id, Math.max(-1, ...parents.map(depth)) + 1);
    }
    return depths.get(job.id) ?? 0;
  }
  const columns: JobView[][] = [];
  for (const job of [...jobs.values()].sort((a, b) => a.id - b.id)) {
    if (!job.depends_on.length && !awaited.has(job.id)) continue;
    const column = depth(job);
    columns[column] ??= [];
    columns[column].push(job);
  }
  return columns.filter(Boolean);
}
