import { effect } from "@preact/signals";
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { gettext } from "../i18n";
import { styleNonce } from "../nonce";
import { largeText, screenReader } from "../preferences";
import { controlLetter } from "../ui/keyboard";
import { Screen } from "./screen";
import { scrollBySwiping } from "./swipe";

const FONT = '"JetBrains Mono Variable", ui-monospace, "DejaVu Sans Mono", monospace';
/** The font's width for each pixel of its size, and the room that the scroll bar takes. */
const [CHARACTER_ASPECT, SCROLL_BAR_WIDTH] = [0.6, 16];
/** Enough for Slurm's widest default table, that of `squeue --start`. */
const WANTED_COLUMNS = 120;
const FONT_SIZES = { least: 11.5, usual: 13.5, large: 18 };
const HYPERLINK_SEQUENCE = 8;
const BRACKETED_PASTE = "\x1b[?2004h";
const COLOURS = {
  background: "#10131c",
  foreground: "#dfe3ee",
  cursor: "#ffc247",
  selectionBackground: "#39427a",
  red: "#ff8a91",
  green: "#6fdca0",
  yellow: "#f5c962",
  blue: "#93a6ff",
  magenta: "#dba0f5",
  cyan: "#6fd6e3",
  brightBlack: "#8d95ab",
  brightRed: "#ff9fa5",
  brightGreen: "#7de6ad",
  brightYellow: "#ffd980",
  brightBlue: "#a3b3ff",
  brightMagenta: "#e6b6fa",
  brightCyan: "#8be3ee",
};

/** xterm.js makes its style elements as it opens, and has no option for their nonce. */
function openWithNonce(terminal: Terminal, host: HTMLElement): void {
  const create = document.createElement;
  document.createElement = (tag: string) => {
    const element = create.call(document, tag);
    if (tag === "style") element.nonce = styleNonce();
    return element;
  };
  try {
    terminal.open(host);
  } finally {
    document.createElement = create;
  }
}

/** An xterm.js that fills its host, follows the student's preferences and lets the focus out. */
export class Emulator {
  readonly terminal = new Terminal({
    allowProposedApi: true,
    convertEol: true,
    fontFamily: FONT,
    scrollback: 10_000,
    theme: COLOURS,
  });
  readonly screen = new Screen(this.terminal);
  private readonly fitter = new FitAddon();
  private afterEscape = false;

  constructor() {
    const { terminal } = this;
    Terminal.strings.promptLabel = gettext("Terminal input");
    Terminal.strings.tooMuchOutput = gettext(
      "Too much output to announce. Move to the rows to read them.",
    );
    terminal.loadAddon(this.fitter);
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = "11";
    // What a student prints must not become a link in the staff's browser.
    terminal.parser.registerOscHandler(HYPERLINK_SEQUENCE, () => true);
    terminal.attachCustomKeyEventHandler((event) => !this.isForBrowser(event));
    terminal.write(BRACKETED_PASTE);
  }

  async mount(host: HTMLElement): Promise<void> {
    // Cells are measured once, so the font must be there first.
    await document.fonts.load(`14px ${FONT}`).catch(() => undefined);
    openWithNonce(this.terminal, host);
    this.terminal.textarea?.setAttribute("aria-describedby", "terminal-keys");
    effect(() => {
      this.terminal.options.screenReaderMode = screenReader.value;
      this.fit(host);
    });
    new ResizeObserver(() => this.fit(host)).observe(host);
    scrollBySwiping(this.terminal, host);
  }

  /** On a phone the page scrolls, and the terminal may be out of sight. */
  reveal(): void {
    this.terminal.element?.closest("section")?.scrollIntoView({ block: "nearest" });
  }

  private fit(host: HTMLElement): void {
    const { least, usual, large } = FONT_SIZES;
    const fitting = (host.clientWidth - SCROLL_BAR_WIDTH) / (WANTED_COLUMNS * CHARACTER_ASPECT);
    const size = largeText.value
      ? large
      : Math.min(Math.max(Math.floor(fitting * 4) / 4, least), usual);
    this.screen.withoutInput(() => {
      this.terminal.options.fontSize = size;
      this.fitter.fit();
    });
  }

  private isForBrowser(event: KeyboardEvent): boolean {
    if (event.type !== "keydown") return false;
    const leaving = event.key === "Tab" && (event.shiftKey || this.afterEscape);
    this.afterEscape = event.key === "Escape";
    const shortcut = controlLetter(event);
    if (shortcut === "c" && this.terminal.hasSelection()) {
      // With Shift too, as in desktop terminals. Unlike navigator.clipboard, this needs no HTTPS.
      event.preventDefault();
      document.execCommand("copy");
      this.terminal.clearSelection(); // so that the next Ctrl-C interrupts
      return true;
    }
    return leaving || shortcut === "v";
  }
}
