import { useEffect, useState } from "preact/hooks";
import { gettext, ngettext } from "../i18n";
import type { Session } from "../lab/session";

const WARN_AT_MINUTES = [1, 5];

function digits(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (number: number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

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
          {left ? gettext("%(time)s left", { time: digits(left) }) : gettext("Exam")}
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
