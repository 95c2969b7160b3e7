import type { LabEvent } from "../lab/wire";
import { printable } from "./keys";

export const CLEAR = "\x1b[H\x1b[2J";
/** Leave the alternate screen, show the cursor, drop colours, then wipe screen and scrollback. */
export const START_AFRESH = `\x1b[?1049l\x1b[?25h\x1b[0m${CLEAR}\x1b[3J`;

/** What an event adds to the terminal. */
export function transcript(event: LabEvent): string {
  if (event.type === "output") return event.text;
  return event.type === "entered" ? `${event.prompt}${printable(event.text)}\n` : "";
}

/** Names laid out down the columns, as a second Tab lists them. */
export function inColumns(names: string[], width: number): string {
  const shown = names.map(printable);
  const cell = shown.reduce((widest, name) => Math.max(widest, name.length), 0) + 2;
  const rows = Math.ceil(shown.length / Math.max(1, Math.floor((width - 1) / cell)));
  return Array.from({ length: rows }, (_, row) => {
    const cells = shown.filter((_, index) => index % rows === row);
    return `${cells
      .map((name) => name.padEnd(cell))
      .join("")
      .trimEnd()}\n`;
  }).join("");
}
