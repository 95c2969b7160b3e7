import { effect } from "@preact/signals";
import type { Client } from "../lab/client";
import type { Session } from "../lab/session";
import type { Input } from "../lab/wire";
import { Console } from "./console";
import type { Emulator } from "./emulator";

/** Join a terminal to a lab: keys one way, events the other. */
export function attach(emulator: Emulator, session: Session): Console {
  const { terminal, screen } = emulator;
  // Tabs differ in size, so the size is sent just before typed input and not on every resize.
  let reportedSize = "";
  function reportSize(): void {
    const columns = Math.min(Math.max(terminal.cols, 10), 1000);
    const rows = Math.min(Math.max(terminal.rows, 2), 500);
    if (reportedSize === `${columns} ${rows}`) return;
    reportedSize = `${columns} ${rows}`;
    void session.send({ type: "resize", columns, rows });
  }
  const client: Client = {
    ask: (query) => session.ask(query),
    send(input: Input) {
      if (input.type === "line" || input.type === "key") reportSize();
      return session.send(input);
    },
  };
  const console = new Console(screen, client);

  terminal.onData((data) => {
    console.type(data);
    emulator.reveal();
  });
  // A hidden tab draws slowly, and must not hold back its lab.
  session.connection.whenDrawn = () => (document.hidden ? Promise.resolve() : screen.settled());
  session.onFrame = (frame) => console.paint(frame);
  terminal.onResize(() => {
    console.repaint();
    if (session.mode.value === "keys" && session.canAct.value) reportSize();
  });
  addEventListener("focus", () => {
    reportedSize = "";
  });
  effect(() => {
    terminal.options.disableStdin = !session.canAct.value;
  });
  session.listen((events, fresh) => {
    if (fresh) console.clear();
    console.show(fresh ? events.filter(({ type }) => type !== "unread") : events);
    if (!fresh) return;
    reportedSize = "";
    if (session.config.mode === "student") void console.loadHistory();
  });
  return console;
}
