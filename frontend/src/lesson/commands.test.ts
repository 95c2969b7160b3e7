import { expect, test } from "vitest";
import { splitCommands } from "./commands";

test("each line of a block is a command of its own", () => {
  expect(splitCommands("sinfo\n\nsqueue --me\n")).toEqual(["sinfo", "squeue --me"]);
});

test.each(["for n in 1 2; do\necho $n\ndone", "sbatch \\\n-N 2 a", "cat > a <<END\nb\nEND"])(
  "%j stays in one piece",
  (code) => {
    expect(splitCommands(`${code}\n`)).toEqual([code]);
  },
);
