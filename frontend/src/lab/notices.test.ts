import { expect, test } from "vitest";
import { Notices } from "./notices";
import type { JobChanged } from "./wire";

function shownAfter(...changes: [id: number, state: string][]): string[] {
  const notices = new Notices();
  for (const [id, state] of changes)
    notices.jobChanged({ id, label: String(id), state, start: 0, end: 0 } as JobChanged);
  return notices.shown.value.map(({ key }) => key);
}

test("a job that starts at once is not said to be waiting", () => {
  expect(shownAfter([1, "PENDING"], [1, "RUNNING"])).toEqual(["1 running"]);
});

test("a failure is not pushed out by the successes after it", () => {
  const successes = [2, 3, 4, 5, 6].map((id): [number, string] => [id, "COMPLETED"]);
  expect(shownAfter([1, "FAILED"], ...successes)).toEqual([
    "1 ended",
    "4 ended",
    "5 ended",
    "6 ended",
  ]);
});
