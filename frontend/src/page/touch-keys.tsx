import { gettext } from "../i18n";
import { control } from "../terminal/keys";
import type { Lab } from "./lab";

const ARROWS = { "←": "\x1b[D", "↑": "\x1b[A", "↓": "\x1b[B", "→": "\x1b[C" };
const AT_THE_PROMPT = { "Ctrl-C": control("c"), "Ctrl-D": control("d"), "|": "|", "~": "~" };
const IN_A_PROGRAM = { "Ctrl-W": control("w"), "Ctrl-O": control("o"), "Ctrl-X": control("x") };

/** The keys that a tablet's keyboard lacks, and those that a browser keeps from an editor. */
export function TouchKeys({ lab }: { lab: Lab }) {
  const { console, session } = lab;
  const inProgram = session.hasScreen.value;
  const press = (action: () => void) => ({
    onMouseDown: (event: Event) => event.preventDefault(),
    onClick: action,
  });
  const buttons = (keys: Record<string, string>) =>
    Object.entries(keys).map(([name, data]) => (
      <button key={name} type="button" {...press(() => console.type(data))}>
        {name}
      </button>
    ));
  return (
    <div class={inProgram ? "touch-keys in-program" : "touch-keys"} data-repeats>
      {buttons({ Esc: "\x1b", Tab: "\t" })}
      {inProgram && (
        <button
          type="button"
          title={gettext("Hold Ctrl for the next key")}
          aria-pressed={console.holdsControl.value}
          {...press(() => {
            console.holdsControl.value = !console.holdsControl.value;
            lab.focusTerminal();
          })}
        >
          Ctrl
        </button>
      )}
      {buttons(inProgram ? IN_A_PROGRAM : AT_THE_PROMPT)}
      {buttons(ARROWS)}
    </div>
  );
}
