/** Reads and rewrites the #SBATCH lines that the request form shows. The script is the only state. */

export type Field = "nodes" | "time" | "memory" | "gpus";

/** `pattern` matches every spelling up to its value; `added` is the one for a new line. */
const OPTIONS: Record<Field, { added: string; pattern: string }> = {
  nodes: { added: "--nodes=", pattern: String.raw`--nodes(?:=|\s+)|-N\s*` },
  time: { added: "--time=", pattern: String.raw`--time(?:=|\s+)|-t\s*` },
  memory: { added: "--mem=", pattern: String.raw`--mem(?:=|\s+)` },
  gpus: {
    added: "--gpus=",
    pattern: String.raw`(?:--gres(?:=|\s+)(?:\S*,)?gpu:|--gpus(?:-per-node)?(?:=|\s+)|-G\s*)(?:\w*[a-zA-Z][\w.-]*:)?`,
  },
};

export interface Edit {
  from: number;
  to: number;
  insert: string;
}

interface Found {
  line: { from: number; text: string };
  from: number;
  valueFrom: number;
  to: number;
}

/** The lines before the first command: sbatch reads no further. */
function header(script: string): { from: number; text: string }[] {
  const lines = [];
  for (const { 0: text, index: from } of script.matchAll(/^.*$/gm)) {
    if (!/^\s*(#|$)/.test(text)) break;
    lines.push({ from, text });
  }
  return lines;
}

const directives = (script: string) => header(script).filter(({ text }) => /^#SBATCH\s/.test(text));

function occurrences(script: string, field: Field): Found[] {
  // Quoted text and a trailing comment are matched only to be passed over.
  const option = new RegExp(
    String.raw`"[^"]*"|'[^']*'|\s#.*|(\s+(?:${OPTIONS[field].pattern}))("[^"]*"|'[^']*'|[^\s#,]*)`,
    "g",
  );
  return directives(script).flatMap((line) =>
    [...line.text.matchAll(option)].flatMap(({ 0: whole, 1: name, index }) => {
      const from = line.from + index;
      return name ? [{ line, from, valueFrom: from + name.length, to: from + whole.length }] : [];
    }),
  );
}

export function isJobScript(path: string, text: string): boolean {
  return /\.(slurm|sbatch|job)$/.test(path) || /^#SBATCH\s/m.test(text);
}

export function isScript(path: string, text: string): boolean {
  return isJobScript(path, text) || path.endsWith(".sh") || text.startsWith("#!");
}

/** As with sbatch, the last of several wins. */
export function readField(script: string, field: Field): string {
  const found = occurrences(script, field).at(-1);
  return found ? script.slice(found.valueFrom, found.to).replace(/^(["'])(.*)\1$/, "$2") : "";
}

/** The edits that give `field` this value. An empty value removes the option. */
export function writeField(script: string, field: Field, value: string): Edit[] {
  const all = occurrences(script, field);
  const last = all.at(-1);
  if (!value) {
    return all.map(({ line, from, to }) => {
      const alone = `#SBATCH${script.slice(from, to)}` === line.text.trimEnd();
      if (!alone) return { from, to, insert: "" };
      const lineBreak = /^\r?\n/.exec(script.slice(line.from + line.text.length))?.[0] ?? "";
      return { from: line.from, to: line.from + line.text.length + lineBreak.length, insert: "" };
    });
  }
  if (last) return [{ from: last.valueFrom, to: last.to, insert: value }];
  const added = `#SBATCH ${OPTIONS[field].added}${value}`;
  const above =
    directives(script).at(-1) ?? (script.startsWith("#!") ? header(script)[0] : undefined);
  if (!above) return [{ from: 0, to: 0, insert: `#!/bin/bash\n${added}\n` }];
  const end = above.from + above.text.length;
  return [{ from: end, to: end, insert: `\n${added}` }];
}

export type TimeParts = [hours: number, minutes: number, seconds: number];

/** Slurm's six spellings. Without days, one number is minutes and two are minutes and seconds. */
export function parseTime(text: string): TimeParts | undefined {
  const match = /^(?:(\d+)-)?(\d+(?::\d+){0,2})$/.exec(text);
  if (!match?.[2]) return undefined;
  const numbers = match[2].split(":").map(Number);
  if (match[1] === undefined && numbers.length < 3) numbers.unshift(0);
  const [hours = 0, minutes = 0, seconds = 0] = numbers;
  return carried([hours + 24 * Number(match[1] ?? 0), minutes, seconds]);
}

export function formatTime(parts: TimeParts): string {
  return carried(parts)
    .map((part) => String(part).padStart(2, "0"))
    .join(":");
}

function carried([hours, minutes, seconds]: TimeParts): TimeParts {
  const total = Math.round(hours * 3600 + minutes * 60 + seconds);
  return [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
}
