import { useEffect, useState } from "preact/hooks";
import { duration, SECOND } from "../format";
import { gettext, ngettext } from "../i18n";
import type { Session } from "../lab/session";

const WARN_AT_MINUTES = [1, 5];

/** Counts down from the server's figure, so a wrongly set clock on this computer does no harm. */
function useSecondsLeft(session: Session): number | undefined {
  const standing = session.standing.value;
  const [left, setLeft] = useState<number>();
  useEffect(() => {
    if (standing?.seconds_left == null) return setLeft(undefined);
    const end = Date.now() + standing.seconds_left * 1000;
    const tick = () => {
      const seconds = Math.max(0, Math.ceil((end - Date.now()) / 1000));
      setLeft(seconds);
      if (seconds || standing.read_only) return;
      session.clock.stop();
      session.standing.value = { ...standing, read_only: true, seconds_left: 0 };
    };
    tick();
    const timer = setInterval(tick, 250);
    return () => clearInterval(timer);
  }, [standing]);
  return left;
}

/** An exam's real time left, and the way to finish it. */
export function Countdown({ session }: { session: Session }) {
  const { exam, hand_in } = session.config;
  const left = useSecondsLeft(session);
  if (!exam && left === undefined) return null;
  const within = left ? WARN_AT_MINUTES.find((minutes) => left <= minutes * 60) : undefined;
  return (
    <p id="countdown" class={`alert banner row ${within || left === 0 ? "warning" : "info"}`}>
      {left !== 0 && (
        <strong role="timer">
          {left ? gettext("%(time)s left", { time: duration(left * SECOND) }) : gettext("Exam")}
        </strong>
      )}
      <span role="status">
        {left === 0 && gettext("This sitting is over. The work is saved, and can only be read.")}
        {within && ngettext("Under a minute to go.", "Under %(count)s minutes to go.", within)}
        {within && hand_in && ` ${gettext("Hand in your work now.")}`}
      </span>
      {exam && <a href={exam}>{left === 0 ? gettext("What next") : gettext("Finish…")}</a>}
    </p>
  );
}
