import { expect, test } from "vitest";
import { DAY, duration, HOUR, MINUTE, moment, nodeNames, size } from "./format";

test("durations read as in squeue", () => {
  const lengths = [0, 5 * MINUTE, 10 * MINUTE, 2.5 * HOUR, 10 * HOUR, DAY + HOUR, null];
  expect(lengths.map(duration)).toEqual([
    "0:00",
    "5:00",
    "10:00",
    "2:30:00",
    "10:00:00",
    "1-01:00:00",
    "UNLIMITED",
  ]);
});

test("times are in UTC", () => {
  expect(moment(Date.UTC(2027, 0, 4, 23, 5))).toBe("Mon 23:05:00");
});

test("sizes take the largest unit that fits", () => {
  expect([0, 1023, 1536, 2 ** 30].map(size)).toEqual(["0 B", "1,023 B", "1.5 KiB", "1 GiB"]);
});

test("neighbouring nodes are named as a range", () => {
  expect(
    nodeNames(
      [
        [0, 1],
        [2, 4],
      ],
      ["a", "b", "c", "d"],
    ),
  ).toBe("a, c–d");
});
