import { expect, test } from "vitest";
import type { ShownStep } from "../lab/wire";
import { jobsAfter, scenes } from "./recording";

const steps = [
  { now: 0, events: [{ type: "output", text: "Welcome" }] },
  {
    now: 0,
    events: [
      { type: "entered", text: "sbatch a" },
      { type: "job_changed", id: 1, state: "PENDING" },
    ],
  },
  { now: 60, events: [{ type: "job_changed", id: 1, state: "RUNNING" }] },
  {
    now: 90,
    events: [
      { type: "entered", text: "sleep 30" },
      { type: "job_changed", id: 1, state: "TIMEOUT" },
    ],
  },
] as ShownStep[];

test("a skip belongs to the command before it", () => {
  expect(scenes(steps).map(({ command, start, end }) => [command, start, end])).toEqual([
    [undefined, 0, 0],
    ["sbatch a", 0, 60],
    ["sleep 30", 60, 90],
  ]);
});

test("jobs stand as they did at that point", () => {
  expect(jobsAfter(scenes(steps).slice(0, 2))).toMatchObject([{ id: 1, state: "RUNNING" }]);
});
