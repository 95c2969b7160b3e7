import { gettext, ngettext } from "../i18n";
import type { Input } from "../lab/wire";
import { useOneAtATime } from "../ui/hooks";
import { Dialog } from "../ui/parts";
import type { Lab } from "./lab";

interface Props {
  lab: Lab;
  title: string;
  text: string;
  input: Input;
  /** This command is left at the new prompt. */
  nextCommand?: string;
  onClose(): void;
}

/** Asks before a reset or rewind, and says what it costs. */
export function NewAttempt({ lab, onClose, title, text, input, nextCommand = "" }: Props) {
  const left = lab.session.standing.value?.attempts_left ?? null;
  const begin = useOneAtATime(async () => {
    onClose();
    if (await lab.session.send(input)) lab.offer(nextCommand);
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{text}</p>
      {lab.session.config.graded && (
        <p>{gettext("This attempt is kept, and your best one counts.")}</p>
      )}
      {left !== 0 && lab.session.offers("rewind") && (
        <p>{gettext("Under Rewind you can still return to any command that you have run.")}</p>
      )}
      {left !== null && (
        <p class="alert warning">
          {left
            ? ngettext(
                "This uses your last attempt.",
                "This uses one of the %(count)s attempts that you have left.",
                left,
              )
            : gettext("You have no attempts left. Course staff can grant one more.")}
        </p>
      )}
      <div class="actions">
        <button type="button" class="button primary" disabled={left === 0} onClick={begin}>
          {title}
        </button>
        <button type="button" class="button" onClick={onClose}>
          {gettext("Cancel")}
        </button>
      </div>
    </Dialog>
  );
}
