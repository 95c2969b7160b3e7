import type { ComponentChildren, ComponentProps, RenderableProps } from "preact";
import { useMemo, useState } from "preact/hooks";
import { gettext, ngettext } from "../i18n";

import type { Lab } from "../page/lab";
import { Empty, Loading, Toggle } from "../ui/parts";
import { ScheduleChart, ScheduleLegend } from "./chart";
import { usePeriod, useTableView } from "./controls";
import { JobDetails } from "./details";
import { dependencyColumns, fittingPeriod, nodeRanges } from "./geometry";
import { DependencyGraph } from "./graph";
import { JobTable, type KnownJob } from "./table";

function knownJobs({ session }: Lab): Map<number, KnownJob> {
  return new Map<number, KnownJob>([...session.ownJobs.value, ...session.panels.jobs.value]);
}

function selection(lab: Lab) {
  return { selected: lab.selectedJob.value, onSelect: (job: number) => lab.inspect(job) };
}

function Jobs({ lab, ...table }: { lab: Lab } & ComponentProps<typeof JobTable>) {
  return <JobTable names={lab.session.panels.layout.value?.names} {...selection(lab)} {...table} />;
}

/** A toolbar over a view of jobs, with the chosen job's details beside them. */
function Frame({ lab, tools, children }: RenderableProps<{ lab: Lab; tools: ComponentChildren }>) {
  const id = lab.selectedJob.value;
  const job = id === undefined ? undefined : knownJobs(lab).get(id);
  const omitted = lab.session.panels.omitted.value;
  return (
    <>
      <div class="area down">
        <div class="toolbar row spread">{tools}</div>
        {children}
        {omitted > 0 && (
          <p class="footnote">
            {ngettext(
              "%(count)s more job is not shown here. squeue lists them all.",
              "%(count)s more jobs are not shown here. squeue lists them all.",
              omitted,
            )}
          </p>
        )}
      </div>
      {job && <JobDetails key={job.id} lab={lab} job={job} />}
    </>
  );
}

export function SchedulePanel({ lab }: { lab: Lab }) {
  const { panels, clock } = lab.session;
  const layout = panels.layout.value;
  const reservations = panels.reservations.value;
  const now = clock.now.value;
  const jobs = useMemo(() => [...panels.jobs.value.values()], [panels.jobs.value]);
  const [asTable, tableButton] = useTableView();
  const { period, setPeriod, buttons } = usePeriod(fittingPeriod(jobs, now));
  const [range, setRange] = useState("");
  if (!layout) return <Loading />;

  const ranges = nodeRanges(layout);
  const rows = ranges.get(range);
  const tools = (
    <>
      {!asTable && <ScheduleLegend reservations={reservations} />}
      <div class="actions">
        {!asTable && ranges.size > 0 && (
          <select
            aria-label={gettext("Nodes shown")}
            value={range}
            onChange={(event) => setRange(event.currentTarget.value)}
          >
            <option value="">{gettext("All nodes")}</option>
            {[...ranges.keys()].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {!asTable && buttons}
        {tableButton}
      </div>
    </>
  );
  return (
    <Frame lab={lab} tools={tools}>
      {asTable ? (
        <Jobs lab={lab} title={gettext("Schedule")} jobs={jobs} reservations={reservations} />
      ) : (
        <ScheduleChart
          {...{ layout, jobs, reservations, now, period, rows }}
          blockers={lab.blockers.value}
          onPeriod={setPeriod}
          {...selection(lab)}
        />
      )}
    </Frame>
  );
}

export function JobsPanel({ lab }: { lab: Lab }) {
  const [onlyOwn, setOnlyOwn] = useState(false);
  const [filter, setFilter] = useState("");
  const matches = ({ label, name, user, state, partition }: KnownJob) =>
    [label, name, user, state, partition].join(" ").toLowerCase().includes(filter.toLowerCase());
  const jobs = [...knownJobs(lab).values()].filter(
    (job) => !(onlyOwn && job.own === false) && matches(job),
  );
  const tools = (
    <>
      <span class="muted">{ngettext("%(count)s job", "%(count)s jobs", jobs.length)}</span>
      <div class="actions">
        <input
          type="search"
          aria-label={gettext("Filter jobs")}
          placeholder={gettext("Filter jobs")}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        {lab.session.offers("schedule") && (
          <Toggle title={gettext("Only mine")} on={onlyOwn} onChange={setOnlyOwn} />
        )}
      </div>
    </>
  );
  return (
    <Frame lab={lab} tools={tools}>
      {jobs.length ? (
        <Jobs lab={lab} title={gettext("Jobs")} jobs={jobs} />
      ) : (
        <Empty
          title={gettext("No jobs to show")}
          text={gettext("A job appears here when you submit it with sbatch or srun.")}
        />
      )}
    </Frame>
  );
}

export function GraphPanel({ lab }: { lab: Lab }) {
  const { panels } = lab.session;
  const columns = useMemo(() => dependencyColumns(panels.jobs.value), [panels.jobs.value]);
  const [asTable, tableButton] = useTableView();
  const tools = columns.length > 0 && (
    <>
      <span class="muted">{gettext("An arrow leads to the job that waits.")}</span>
      <div class="actions">{tableButton}</div>
    </>
  );
  return (
    <Frame lab={lab} tools={tools}>
      {!columns.length ? (
        <Empty
          title={gettext("No job depends on another")}
          text={gettext(
            "Submit one with sbatch --dependency=afterok:JOBID, and the graph appears here.",
          )}
        />
      ) : asTable ? (
        <Jobs lab={lab} title={gettext("Dependencies")} jobs={columns.flat()} />
      ) : (
        <DependencyGraph columns={columns} {...selection(lab)} />
      )}
    </Frame>
  );
}
