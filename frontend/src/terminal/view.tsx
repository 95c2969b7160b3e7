import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { gettext } from "../i18n";
import type { Emulator } from "./emulator";

export function TerminalView(props: {
  emulator: Emulator;
  takesFocus?: boolean;
  children?: ComponentChildren;
}) {
  const { emulator, takesFocus, children } = props;
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (host.current)
      void emulator.mount(host.current).then(() => takesFocus && emulator.terminal.focus());
  }, []);
  return (
    <section class="terminal-pane area down" aria-label={gettext("Terminal")} dir="ltr">
      <div class="terminal-host" ref={host} />
      <p id="terminal-keys" class="visually-hidden">
        {gettext("To leave the terminal, press Shift+Tab, or Escape and then Tab.")}
      </p>
      {children}
    </section>
  );
}
