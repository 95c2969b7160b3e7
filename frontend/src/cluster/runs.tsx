import { useState } from "preact/hooks";
import { preciseDuration } from "../format";
import { gettext, ngettext } from "../i18n";
import type { Access, Race, RunView } from "../lab/wire";
import type { Lab } from "../page/lab";
import { useLoaded } from "../ui/hooks";
import { Empty, Loading, Scroller } from "../ui/parts";
import { ActivityChart, ActivityTable } from "./activity";
import { useTableView } from "./controls";
import { SpeedUpChart, SpeedUpTable } from "./speed-up";

function runTitle(run: RunView): string {
  return [
    run.command,
    run.ranks > 1 && ngettext("%(count)s rank", "%(count)s ranks", run.ranks),
    (run.threads > 1 || run.ranks === 1) &&
      ngettext("%(count)s thread", "%(count)s threads", run.threads),
    preciseDuration(run.elapsed_ns),
    run.job !== null && gettext("job %(job)s", { job: run.job }),
    !run.succeeded && gettext("failed"),
  ]
    .filter(Boolean)
    .join(" · ");
}

function describe({ place, is_write, thread }: Access): string {
  const values = { thread, place: place || gettext("an unknown line") };
  return is_write
    ? gettext("thread %(thread)s writes at %(place)s", values)
    : gettext("thread %(thread)s reads at %(place)s", values);
}

function RaceNote({ first, second }: Race) {
  const values = { first: describe(first), second: describe(second) };
  return <p class="alert warning">{gettext("Data race: %(first)s, and %(second)s.", values)}</p>;
}

export function RunsPanel({ lab: { session } }: { lab: Lab }) {
  const list = useLoaded(() => session.ask({ type: "runs" }), [session.revision.value]);
  const runs = list.value?.runs ?? [];
  const [chosen, choose] = useState<number>();
  const run = runs.find(({ id }) => id === chosen) ?? runs[0];
  const { value: detail, error } = useLoaded(
    async () => run && session.ask({ type: "run", run: run.id }),
    [run?.id, run?.elapsed_ns, runs.length, runs[0]?.id],
  );
  const [asTable, tableButton] = useTableView();
  if (!list.value) return <Loading error={list.error} />;
  if (!run)
    return (
      <Empty
        title={gettext("No program of yours has run yet")}
        text={gettext(
          "Compile one with gcc or mpicc and run it. What each rank and thread did appears here.",
        )}
      />
    );

  const [Activity, SpeedUp] = asTable
    ? [ActivityTable, SpeedUpTable]
    : [ActivityChart, SpeedUpChart];
  return (
    <div class="area down">
      <div class="toolbar run-choice row spread">
        <select
          aria-label={gettext("Run")}
          value={run.id}
          onChange={({ currentTarget }) =>
            choose(currentTarget.selectedIndex ? Number(currentTarget.value) : undefined)
          }
        >
          {runs.map((each) => (
            <option key={each.id} value={each.id}>
              {runTitle(each)}
            </option>
          ))}
        </select>
        <div class="actions">{tableButton}</div>
      </div>
      {detail?.id !== run.id ? (
        <Loading error={error} />
      ) : (
        <Scroller title={gettext("The chosen run")} class="run">
          {detail.races.map((race) => (
            <RaceNote key={`${race.first.place} ${race.second.place}`} {...race} />
          ))}
          <div class="run-activity">
            {detail.activity ? (
              <Activity activity={detail.activity} run={run} />
            ) : (
              <p class="muted">
                {run.ranks * run.threads > 1
                  ? gettext("Only your latest runs keep their timelines.")
                  : gettext("A timeline needs more than one rank or thread.")}
              </p>
            )}
          </div>
          <div class="run-speed-up">
            {detail.speed_ups.length > 1 ? (
              <SpeedUp points={detail.speed_ups} chosen={run.id} />
            ) : (
              <p class="muted">
                {gettext(
                  "Run the same build on the same problem with another number of ranks or threads, and its speed-up appears here.",
                )}
              </p>
            )}
          </div>
        </Scroller>
      )}
    </div>
  );
}
