import { Terminal } from "@xterm/headless";
import { expect, test } from "vitest";
import type { Client } from "../lab/client";
import type { Input, LabEvent, Prompt } from "../lab/wire";
import { Console } from "./console";
import { control } from "./keys";
import { Screen } from "./screen";

const [UP, DOWN, RIGHT, LEFT, HOME, END] = [..."ABCDHF"].map((letter) => `\x1b[${letter}`) as [
  string,
  string,
  string,
  string,
  string,
  string,
];
const prompt = (mode: Prompt["mode"], text = ""): Prompt => ({ type: "prompt", mode, text });
const output = (text: string): LabEvent => ({ type: "output", text, stderr: false });

async function open(history: string[] = [], columns = 20) {
  const terminal = new Terminal({
    cols: columns,
    rows: 10,
    convertEol: true,
    allowProposedApi: true,
  });
  const screen = new Screen(terminal);
  const inputs: Input[] = [];
  const client = {
    send: (input: Input) => new Promise(() => inputs.push(input)),
    ask: async ({ line }: { line?: string }) => ({
      lines: history,
      insert: line?.endsWith("RE") ? "ADME " : "",
      candidates: ["sacct", "sbatch", "scancel"],
    }),
  } as Client;
  const console = new Console(screen, client);
  console.show([prompt("command", "$ ")]);
  await console.loadHistory();

  /** The rows in use, with a bar where the cursor is. */
  async function after(...typed: string[]): Promise<string[]> {
    for (const data of typed) {
      console.type(data);
      await new Promise((replied) => setTimeout(replied));
    }
    await screen.settled();
    const buffer = terminal.buffer.active;
    const rows = Array.from({ length: buffer.length }, (_, y) => {
      const row = buffer.getLine(y);
      if (y !== buffer.baseY + buffer.cursorY) return row?.translateToString(true) ?? "";
      return `${row?.translateToString(false, 0, buffer.cursorX)}|${row?.translateToString(true, buffer.cursorX)}`;
    });
    return rows.join("\n").trimEnd().split("\n");
  }
  return { console, screen, terminal, inputs, after };
}

test.each([
  ["arrows", ["abc", LEFT, LEFT, RIGHT, "x"], "$ abx|c"],
  ["Home and End", ["abc", HOME, "x", END, "y"], "$ xabcy|"],
  ["Ctrl-A and Ctrl-E", ["abc", control("a"), "x", control("e")], "$ xabc|"],
  ["Ctrl-K", ["abc", LEFT, LEFT, control("k")], "$ a|"],
  ["Ctrl-U", ["abc", LEFT, control("u")], "$ |c"],
  ["Ctrl-D within a line", ["abc", HOME, control("d")], "$ |bc"],
  ["Alt-Backspace", ["ls a/bé/", "\x1b\x7f"], "$ ls a/|"],
  ["Ctrl-W", ["ls a/b ", control("w")], "$ ls |"],
  ["kills in a row, yanked", ["a b c", "\x1b\x7f", "\x1b\x7f", "x", control("y")], "$ a xb c|"],
  ["word motions", ["one two three", "\x1bb", "\x1bb", "\x1bf"], "$ one two| three"],
  ["Ctrl-T", ["sl", control("t")], "$ ls|"],
  ["undo", ["abc", control("u"), control("_")], "$ abc|"],
  ["Backspace over an accent", ["ae\u0301", "\x7f"], "$ a|"],
  ["an unknown key", ["a", "\x1b[15~"], "$ a|"],
  ["Up", [UP, UP], "$ cat one|"],
  ["Up past the oldest", [UP, UP, UP, UP], "$ cat two|"],
  ["Down back to the draft", ["new", UP, DOWN], "$ new|"],
  ["Alt-.", ["ls ", "\x1b.", "\x1b."], "$ ls one|"],
  ["Ctrl-R", [control("r"), "cat"], "(reverse-i-search)`cat': |cat one"],
  ["Ctrl-R twice", [control("r"), "cat", control("r"), control("e")], "$ cat two|"],
  ["Ctrl-R with no match", [control("r"), "z"], "(failed reverse-i-search)`z': |"],
  ["Ctrl-R given up", ["new", control("r"), "cat", control("g")], "$ new|"],
])("%s edits as in bash", async (_, typed, expected) => {
  const { after } = await open(["cat two", "cat one", "pwd"], 60);
  expect(await after(...typed)).toEqual([expected]);
});

test("a long line wraps, and shrinks without leaving anything behind", async () => {
  const { after } = await open();
  expect(await after("x".repeat(18))).toEqual([`$ ${"x".repeat(18)}`, "|"]);
  expect(await after("yz", HOME, "a")).toEqual([`$ a|${"x".repeat(17)}`, "xyz"]);
  expect(await after(control("k"))).toEqual(["$ a|"]);
});

test("a wide character that does not fit moves to the next row", async () => {
  const { after } = await open();
  expect(await after("x".repeat(17), "漢字", LEFT)).toEqual([`$ ${"x".repeat(17)}`, "漢|字"]);
});

test("a line taller than the screen is sent whole and leaves no copies", async () => {
  const { after, inputs } = await open();
  const text = "0123456789".repeat(100);
  expect((await after(text, HOME, END, control("u"))).join("")).toBe("$ |");
  await after(control("y"), "\r");
  expect(inputs).toEqual([{ type: "line", text }]);
});

test("output arrives above what is being typed, even without a final line break", async () => {
  const { after, console } = await open();
  await after("ls");
  console.show([output("one\ntwo")]);
  expect(await after(" -l", "\x7f")).toEqual(["one", "two$ ls -|"]);
});

test("narrowing the window redraws the line once", async () => {
  const { after, screen, terminal } = await open();
  await after("x".repeat(15));
  screen.withoutInput(() => terminal.resize(10, 10));
  expect(await after()).toEqual(["$ xxxxxxxx", "xxxxxxx|"]);
});

test("an entered line shows at once, and only once when the lab confirms it", async () => {
  const { after, console } = await open();
  expect(await after("ls\r")).toEqual(["$ ls", "|"]);
  console.show([{ type: "entered", prompt: "$ ", text: "ls" }, output("a\n")]);
  expect(await after()).toEqual(["$ ls", "a", "$ |"]);
});

test("a paste is sent line by line, with its tabs, and its last part stays to be edited", async () => {
  const { after, inputs } = await open();
  const lines = Array.from({ length: 500 }, (_, n) => `\techo ${n}`);
  const rows = await after(`\x1b[200~${lines.join("\r")}\rrest\x1b[201~`);
  expect(inputs).toEqual(lines.map((text) => ({ type: "line", text })));
  expect(rows.at(-1)).toBe("rest|");
});

test("control characters in a paste are shown, not obeyed", async () => {
  const { after, inputs } = await open();
  expect(await after("\x1b[200~a\x03\x1b[2Jb\x1b[201~")).toEqual(["$ a^C^[[2Jb|"]);
  expect(inputs).toEqual([]);
});

test("keys typed during a completion come after it", async () => {
  const { after, inputs } = await open();
  await after("cat RE\t-n\r");
  expect(inputs).toEqual([{ type: "line", text: "cat README -n" }]);
});

test("a second Tab lists the candidates", async () => {
  const { after } = await open();
  expect(await after("s", "\t")).toEqual(["$ s|"]);
  expect(await after("\t")).toEqual(["$ s", "sacct    scancel", "sbatch", "$ s|"]);
});

test("Ctrl-C, Ctrl-Z and Ctrl-D go to the lab, and Ctrl-L clears here", async () => {
  const { after, inputs, console } = await open();
  console.show([output("old\n")]);
  expect(await after("abc", control("l"))).toEqual(["$ abc|"]);
  await after(control("c"), control("z"), control("d"));
  expect(inputs).toEqual([
    { type: "interrupt", abandoned: "abc" },
    { type: "suspend" },
    { type: "end_of_input" },
  ]);
});

test("a full-screen program gets the keys as they come, with no echo", async () => {
  const { after, inputs, console } = await open();
  console.show([prompt("keys")]);
  expect(await after(`ab${UP}`)).toEqual(["|"]);
  expect(inputs).toEqual([{ type: "key", data: `ab${UP}` }]);
});

test("a silent prompt shows nothing of a line, before or after it is entered", async () => {
  const { after, inputs, console } = await open();
  console.show([{ ...prompt("input", "Key: "), silent: true }]);
  expect(await after("secret", LEFT)).toEqual(["Key: |"]);
  expect(await after("\r")).toEqual(["Key: ", "|"]);
  console.show([{ type: "entered", prompt: "Key: ", text: "" }, prompt("busy")]);
  expect(await after()).toEqual(["Key: ", "|"]);
  expect(inputs).toEqual([{ type: "line", text: "secret" }]);
});
