import type { Signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { download } from "../files/transfer";
import { gettext } from "../i18n";
import { post } from "../lab/post";
import { largeText, lessonShown, screenReader, tourSeen } from "../preferences";
import { submitting } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Dialog } from "../ui/parts";
import type { Lab } from "./lab";
import { NewAttempt } from "./new-attempt";
import { ConnectionBadge } from "./status";

interface Closable {
  lab: Lab;
  onClose(): void;
}

async function wantHelp({ session }: Lab, wanted: boolean, note = ""): Promise<void> {
  try {
    await post("help", { wanted: wanted ? "1" : "0", note });
    if (session.grade.value) session.setGrade({ ...session.grade.value, help_wanted: wanted });
  } catch (error) {
    session.notices.report("danger", (error as Error).message);
  }
}

function HelpDialog({ lab, onClose }: Closable) {
  return (
    <Dialog title={gettext("Ask for help")} onClose={onClose}>
      <form
        class="form"
        onSubmit={submitting((field) => wantHelp(lab, true, field("note")).then(onClose))}
      >
        <p>{gettext("Course staff will see your raised hand, and can look at your terminal.")}</p>
        <label class="field">
          <span>{gettext("What are you stuck on? (optional)")}</span>
          <input
            name="note"
            pattern=".{0,200}"
            title={gettext("At most 200 characters")}
            autocomplete="off"
            autofocus
          />
        </label>
        <button type="submit" class="button primary">
          {gettext("Raise my hand")}
        </button>
      </form>
    </Dialog>
  );
}

function KeysDialog({ onClose }: Closable) {
  const keys = [
    ["Tab", gettext("Complete a command or file name; twice to list")],
    ["↑ ↓", gettext("Earlier and later commands")],
    ["Ctrl+R", gettext("Search earlier commands")],
    ["Ctrl+A Ctrl+E", gettext("Start and end of the line")],
    ["Ctrl+U Ctrl+K", gettext("Cut to the start or the end")],
    ["Alt+Backspace", gettext("Cut a word (Ctrl+W would close the tab)")],
    ["Ctrl+Y", gettext("Put back what was cut")],
    ["Ctrl+C", gettext("Interrupt, or copy the selection")],
    ["Ctrl+D", gettext("End the input")],
    ["Ctrl+L", gettext("Clear the screen")],
    ["Shift+Tab", gettext("Leave the terminal; Escape and then Tab leaves it forwards")],
    ["Ctrl+S", gettext("In the editor: save")],
    ["Escape", gettext("In the editor: back to the terminal")],
  ] as const;
  return (
    <Dialog title={gettext("Keys")} onClose={onClose}>
      <dl class="facts">
        {keys.map(([names, meaning]) => [
          <dt key={names} class="row">
            {names.split(" ").map((name) => (
              <kbd key={name}>{name}</kbd>
            ))}
          </dt>,
          <dd key={meaning}>{meaning}</dd>,
        ])}
      </dl>
    </Dialog>
  );
}

function Option({ value, title }: { value: Signal<boolean>; title: string }) {
  return (
    <label>
      <input
        type="checkbox"
        checked={value.value}
        onChange={() => {
          value.value = !value.value;
        }}
      />
      {title}
    </label>
  );
}

/** The lab's part of the site header. */
export function Tools({ lab }: { lab: Lab }) {
  const { session } = lab;
  const [dialog, setDialog] = useState<"reset" | "help" | "keys">();
  const closable = { lab, onClose: () => setDialog(undefined) };
  const raised = session.grade.value?.help_wanted;
  return (
    <>
      <ConnectionBadge session={session} />
      {session.canAct.value && session.config.graded && (
        <button
          type="button"
          class={raised ? "button small primary" : "button quiet"}
          onClick={() => (raised ? wantHelp(lab, false) : setDialog("help"))}
        >
          <Icon name="hand" />
          {raised ? gettext("Lower my hand") : gettext("Ask for help")}
        </button>
      )}
      {session.canAct.value && (
        <button type="button" class="button quiet" onClick={() => setDialog("reset")}>
          <Icon name="rewind" />
          {gettext("Reset")}
        </button>
      )}
      <details class="menu">
        <summary class="button quiet">
          {gettext("View")}
          <Icon name="down" />
        </summary>
        <div class="menu-items">
          <Option value={lessonShown} title={gettext("Lesson beside the terminal")} />
          <Option value={largeText} title={gettext("Large terminal text")} />
          <Option value={screenReader} title={gettext("Screen reader mode")} />
          <button type="button" onClick={() => setDialog("keys")}>
            {gettext("Keys")}
          </button>
          <button
            type="button"
            onClick={() => download(session, session.config.transcript, "terminal.txt")}
          >
            {gettext("Download the transcript")}
          </button>
          {session.canAct.value && (
            <button
              type="button"
              onClick={() => {
                tourSeen.value = false;
              }}
            >
              {gettext("Take the tour")}
            </button>
          )}
        </div>
      </details>
      {dialog === "help" && <HelpDialog {...closable} />}
      {dialog === "keys" && <KeysDialog {...closable} />}
      {dialog === "reset" && (
        <NewAttempt
          {...closable}
          input={{ type: "reset" }}
          title={gettext("Start again")}
          text={gettext(
            "The clock, the queue and your files go back to how they were at the start.",
          )}
        />
      )}
    </>
  );
}
