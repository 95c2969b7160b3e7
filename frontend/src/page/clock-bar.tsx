import { useEffect, useState } from "preact/hooks";
import { date, HOUR, MINUTE, timeOfDay } from "../format";
import { gettext } from "../i18n";
import type { Clock } from "../lab/clock";
import type { Input } from "../lab/wire";
import { Icon } from "../ui/icon";
import { Button } from "../ui/parts";
import type { Lab } from "./lab";

const SPEEDS = [0, 1, 10, 60] as const;
/** Most commands end sooner than this, and should not make the button flicker. */
const BUSY_AFTER_MS = 300;

export function Time({ now }: { now: number }) {
  return (
    <div class="time" role="timer" aria-label={gettext("Simulated time")}>
      <strong>{now ? timeOfDay(now) : "--:--:--"}</strong> <span>{now ? date(now) : ""}</span>
    </div>
  );
}

/** Only this component reads the clock, so that the rest of the bar is not drawn every second. */
function Ticking({ clock }: { clock: Clock }) {
  return <Time now={clock.now.value} />;
}

function useBusy(busy: boolean): boolean {
  const [shown, setShown] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setShown(busy), busy ? BUSY_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [busy]);
  return busy && shown;
}

export function ClockBar({ lab }: { lab: Lab }) {
  const { session } = lab;
  const { clock } = session;
  const busy = useBusy(session.mode.value === "busy");
  const skips: [string, number][] = [
    [gettext("+1 min"), MINUTE],
    [gettext("+10 min"), 10 * MINUTE],
    [gettext("+1 h"), HOUR],
  ];

  const sending = (input: () => Input) => (event: MouseEvent) => {
    void session.send(input());
    // A mouse user goes on typing. A keyboard user stays on the button, to press it again.
    if (event.detail) lab.resumeTyping();
  };

  return (
    <section class="clock-bar row" aria-label={gettext("Clock")}>
      <Ticking clock={clock} />
      {session.canAct.value && (
        <>
          {session.config.clock === "free" ? (
            <fieldset class="segments" aria-label={gettext("Speed of the clock")}>
              {SPEEDS.map((speed) => (
                <button
                  key={speed}
                  type="button"
                  aria-pressed={speed === clock.speed.value}
                  aria-label={speed ? undefined : gettext("Pause")}
                  onClick={sending(() => ({ type: "speed", speed }))}
                >
                  {speed ? `${speed}×` : <Icon name="pause" />}
                </button>
              ))}
            </fieldset>
          ) : (
            <span class="badge">{gettext("Moves only when you skip")}</span>
          )}
          <div class="skips row">
            {skips.map(([name, length]) => (
              <Button
                key={name}
                onClick={sending(() => ({ type: "advance_to", time: clock.skipTarget(length) }))}
              >
                {name}
              </Button>
            ))}
            {busy ? (
              <Button look="primary" onClick={sending(() => ({ type: "skip_until_done" }))}>
                <Icon name="next" />
                {gettext("Skip until done")}
              </Button>
            ) : (
              <Button
                disabled={!lab.hasLiveJobs.value}
                title={gettext("Skip until one of your jobs starts or ends")}
                onClick={sending(() => ({ type: "skip_to_job_event" }))}
              >
                <Icon name="next" />
                {gettext("Next job event")}
              </Button>
            )}
          </div>
        </>
      )}
    </section>
  );
}
