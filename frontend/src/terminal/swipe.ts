import type { Terminal } from "@xterm/xterm";

/** xterm.js 6 ignores touch. At either end of the scrollback, a swipe is left to scroll the page. */
export function scrollBySwiping(terminal: Terminal, host: HTMLElement): void {
  let lastY = 0;
  host.addEventListener(
    "touchstart",
    ({ touches }) => {
      lastY = touches[0]?.clientY ?? 0;
    },
    { passive: true },
  );
  host.addEventListener(
    "touchmove",
    (event) => {
      const [touch, secondFinger] = event.touches;
      if (!touch || secondFinger || !event.cancelable) return;
      const { type, viewportY, baseY } = terminal.buffer.active;
      const distance = lastY - touch.clientY;
      if (type === "normal" && viewportY === (distance < 0 ? 0 : baseY)) return;
      event.preventDefault();
      const rowHeight = host.clientHeight / terminal.rows;
      const rows = Math.trunc(distance / rowHeight);
      lastY -= rows * rowHeight;
      // A full-screen program such as less has no scrollback, and gets arrow keys as for the wheel.
      if (type === "normal") terminal.scrollLines(rows);
      else terminal.input((rows < 0 ? "\x1b[A" : "\x1b[B").repeat(Math.abs(rows)));
    },
    { passive: false },
  );
}
