export type Keystroke = { key: string } | { text: string };

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

// biome-ignore lint/suspicious/noControlCharactersInRegex: this is how terminals encode keys
const TOKEN = /\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b.?|\r\n|[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]+/gsu;

/** Split what the terminal emulator reports into keys and text. A paste is always text. */
export function keystrokes(data: string): Keystroke[] {
  if (data.startsWith(PASTE_START) && data.endsWith(PASTE_END)) {
    const pasted = data.slice(PASTE_START.length, -PASTE_END.length);
    return pasted
      .split(/\r\n?|\n/)
      .flatMap((text, index): Keystroke[] => (index ? [{ key: "\r" }, { text }] : [{ text }]));
  }
  return [...data.matchAll(TOKEN)].map(([token]) => {
    if (token === "\r\n" || token === "\n") return { key: "\r" };
    return token < " " || token === "\x7f" ? { key: token } : { text: token };
  });
}

export function control(letter: string): string {
  return String.fromCharCode(letter.charCodeAt(0) & 0x1f);
}

/** Typed text as readline shows it: a control character is spelt out and never obeyed. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x80 ? `^${String.fromCharCode(code ^ 0x40)}` : `\\${code.toString(8)}`;
  });
}
