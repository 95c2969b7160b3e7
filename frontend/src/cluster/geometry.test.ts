import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../format";
import { overlay } from "../lab/model";
import type { JobView, NodeRun } from "../lab/wire";
import { blocks, dependencyColumns, fittingPeriod, nodeRanges, ticks, zoomed } from "./geometry";

const job = (id: number, fields: Partial<JobView> = {}) =>
  ({
    id,
    state: "RUNNING",
    submit: 0,
    start: 0,
    end: HOUR,
    spans: [[0, 1]],
    share: 1,
    depends_on: [],
    ...fields,
  }) as JobView;

test("jobs that share a node are stacked, and a slice is used again once free", () => {
  const jobs = [
    job(1, { share: 0.25 }),
    job(2, { share: 0.5, end: 3 * HOUR }),
    job(3, { share: 0.25, start: HOUR, end: 2 * HOUR }),
  ];
  expect(blocks(jobs, true).map((block) => block.bands)).toEqual([
    [[0, 0.25]],
    [[0.25, 0.75]],
    [[0, 0.25]],
  ]);
});

test("a job with no place in the plan is not drawn", () => {
  expect(blocks([job(1, { start: null, spans: [] })], true)).toEqual([]);
});

test("ticks fall on round times", () => {
  expect(ticks([10 * MINUTE, 2 * HOUR], 4)).toEqual([30, 60, 90, 120].map((n) => n * MINUTE));
});

test("the view takes in the student's job, not another's that runs for weeks", () => {
  const own = job(2, { own: true, state: "PENDING", start: 5 * HOUR, end: 9 * HOUR });
  const [from, to] = fittingPeriod([job(1, { end: 900 * HOUR }), own], HOUR);
  expect([from, to]).toEqual([-30 * MINUTE, 9.5 * HOUR]);
});

test("zooming keeps the point under the pointer still", () => {
  expect(zoomed([0, 8 * HOUR], 0.5, 0.25)).toEqual([HOUR, 5 * HOUR]);
});

test("a job stands a column after the last job that it waits for", () => {
  const after = (...ids: number[]) => ({
    depends_on: ids.map((id): [string, number] => ["afterok", id]),
  });
  const jobs = [job(1), job(2, after(1)), job(3, after(1, 2)), job(4), job(5, after(1))];
  const columns = dependencyColumns(new Map(jobs.map((each) => [each.id, each])));
  expect(columns.map((column) => column.map(({ id }) => id))).toEqual([[1], [2, 5], [3]]);
});

test("a change in the middle of a run of nodes splits it", () => {
  const run = (first: number, stop: number, state: string) =>
    ({ span: [first, stop], state }) as NodeRun;
  expect(overlay([run(0, 10, "idle")], [run(2, 4, "down")])).toEqual([
    run(0, 2, "idle"),
    run(2, 4, "down"),
    run(4, 10, "idle"),
  ]);
});

test("a big cluster can be seen a piece at a time, and a small one offers no choice", () => {
  const ranges = (count: number) =>
    nodeRanges({
      type: "layout",
      names: Array.from({ length: count }, (_, n) => `n${n}`),
      partitions: { all: [[0, count]] },
    });
  expect(ranges(32).size).toBe(0);
  expect([...ranges(10_000)].at(-1)).toEqual(["n9984–n9999", [9984, 10_000]]);
});
