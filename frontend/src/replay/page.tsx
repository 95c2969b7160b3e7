import { useEffect, useRef, useState } from "preact/hooks";
import { moment } from "../format";
import { gettext } from "../i18n";
import type { PageConfig } from "../lab/wire";
import { Time } from "../page/clock-bar";
import { Emulator } from "../terminal/emulator";
import { START_AFRESH, transcript } from "../terminal/transcript";
import { TerminalView } from "../terminal/view";
import { useLoaded } from "../ui/hooks";
import { IconButton } from "../ui/icon";
import { Loading, Problem } from "../ui/parts";
import { fetchSteps, jobsAfter, type Scene, scenes } from "./recording";
import { Timeline } from "./timeline";

/** More than the terminal's scrollback holds. */
const CHARACTERS_DRAWN = 1_000_000;

function Player({ all, student }: { all: Scene[]; student: string }) {
  const [emulator] = useState(() => new Emulator());
  const [index, setIndex] = useState(Math.min(1, all.length - 1));
  const current = useRef<HTMLButtonElement>(null);
  const played = all.slice(0, index + 1);
  const now = played.at(-1)?.end ?? 0;
  useEffect(() => {
    const text = played.flatMap(({ events }) => events.map(transcript)).join("");
    emulator.terminal.options.disableStdin = true;
    emulator.screen.print(START_AFRESH + text.slice(-CHARACTERS_DRAWN));
    current.current?.scrollIntoView({ block: "nearest" });
  }, [index]);

  return (
    <div class="lab area replay">
      <section class="guide area down" aria-label={gettext("Commands")}>
        <h2>{gettext("What %(student)s typed", { student })}</h2>
        <ol class="scroller scenes plain">
          {all.map(({ command, start, events }, position) => (
            <li key={position}>
              <button
                type="button"
                class="item"
                aria-current={position === index}
                ref={position === index ? current : null}
                onClick={() => setIndex(position)}
              >
                <span class="muted nowrap">{moment(start)}</span>
                {command === undefined ? (
                  gettext("The lab opens")
                ) : (
                  <span class="mono">{command}</span>
                )}
              </button>
              {events.map((event) => {
                if (event.type === "file_saved")
                  return <p key={event}>{gettext("Saved %(path)s", { path: event.path })}</p>;
                return event.type === "mistake" ? (
                  <p key={event}>⚠ {event.summary}</p>
                ) : (
                  event.type === "notice" && <p key={event}>{event.text}</p>
                );
              })}
            </li>
          ))}
        </ol>
      </section>
      <div class="area down">
        <section class="clock-bar row" aria-label={gettext("Replay")}>
          <Time now={now} />
          <IconButton
            icon="left"
            label={gettext("Previous command")}
            disabled={index === 0}
            onClick={() => setIndex(index - 1)}
          />
          <input
            type="range"
            aria-label={gettext("Command")}
            max={all.length - 1}
            value={index}
            onInput={(event) => setIndex(event.currentTarget.valueAsNumber)}
          />
          <IconButton
            icon="right"
            label={gettext("Next command")}
            disabled={index === all.length - 1}
            onClick={() => setIndex(index + 1)}
          />
          <span class="muted small nowrap">
            {gettext("%(step)s of %(steps)s", { step: index, steps: all.length - 1 })}
          </span>
        </section>
        <TerminalView emulator={emulator} />
        <div class="dock area down open">
          <Timeline
            jobs={jobsAfter(played)}
            from={all[0]?.start ?? 0}
            to={all.at(-1)?.end ?? 0}
            now={now}
          />
        </div>
      </div>
    </div>
  );
}

export function Replay({ config }: { config: PageConfig }) {
  const { value, error } = useLoaded(() => fetchSteps(config.replay ?? "").then(scenes), []);
  if (error !== undefined)
    return <Problem>{gettext("This attempt could not be loaded. Reload the page.")}</Problem>;
  return value ? <Player all={value} student={config.student} /> : <Loading />;
}
