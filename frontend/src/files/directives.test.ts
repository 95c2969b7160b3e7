import { expect, test } from "vitest";
import { type Field, formatTime, parseTime, readField, writeField } from "./directives";

function rewritten(script: string, field: Field, value: string): string {
  return writeField(script, field, value).reduceRight(
    (text, { from, to, insert }) => text.slice(0, from) + insert + text.slice(to),
    script,
  );
}

test.each<[string, Field, string]>([
  ["#SBATCH --nodes=2", "nodes", "2"],
  ["#SBATCH --nodes 2-4 # range", "nodes", "2-4"],
  ["#SBATCH -J x -N2", "nodes", "2"],
  ["#SBATCH -N 1\n#SBATCH -N 3", "nodes", "3"],
  ["#SBATCH -n 8", "nodes", ""],
  ["##SBATCH -N 8", "nodes", ""],
  ["#SBATCH -J 'a -N 8' # -N 9", "nodes", ""],
  ["date\n#SBATCH -N 8", "nodes", ""],
  ["#SBATCH --time-min=5 -t '10'", "time", "10"],
  ["#SBATCH --mem-per-cpu=1G", "memory", ""],
  ["#SBATCH --mem=4G\r\n", "memory", "4G"],
  ["#SBATCH --gres=gpu:a100:2", "gpus", "2"],
  ["#SBATCH --gpus=4", "gpus", "4"],
])("%j gives %s as %j", (lines, field, value) => {
  expect(readField(`#!/bin/bash\n${lines}`, field)).toBe(value);
});

test.each<[string, Field, string, string]>([
  ["#SBATCH -N 2 # mine\nrun", "nodes", "16", "#SBATCH -N 16 # mine\nrun"],
  ["#SBATCH --gres=gpu:a100:2", "gpus", "1", "#SBATCH --gres=gpu:a100:1"],
  ["#SBATCH -N 2\n\nrun", "memory", "1G", "#SBATCH -N 2\n#SBATCH --mem=1G\n\nrun"],
  ["run\n#SBATCH -N 2", "nodes", "3", "#SBATCH --nodes=3\nrun\n#SBATCH -N 2"],
  ["#SBATCH -N 2\n#SBATCH -t 5 -N 3\nrun", "nodes", "", "#SBATCH -t 5\nrun"],
])("in %j, setting %s to %j changes nothing else", (before, field, value, after) => {
  expect(rewritten(`#!/bin/bash\n${before}`, field, value)).toBe(`#!/bin/bash\n${after}`);
});

test("an empty file gets its first line too", () => {
  expect(rewritten("", "nodes", "2")).toBe("#!/bin/bash\n#SBATCH --nodes=2\n");
});

test("every spelling of a time is read as Slurm reads it", () => {
  expect(["90", "7:00", "7:00:00", "1-2", "1-2:30", "1-0:0:5", "soon"].map(parseTime)).toEqual([
    [1, 30, 0],
    [0, 7, 0],
    [7, 0, 0],
    [26, 0, 0],
    [26, 30, 0],
    [24, 0, 5],
    undefined,
  ]);
});

test("minutes past the hour carry over", () => {
  expect(formatTime([1.5, 75, 0])).toBe("02:45:00");
});
