import { useState } from "preact/hooks";
import { moment } from "../format";
import { gettext } from "../i18n";
import type { Session } from "../lab/session";
import type { Command, Comparison, Sketch } from "../lab/wire";
import { submitting, useLoaded } from "../ui/hooks";
import { Dialog, Loading } from "../ui/parts";
import { ScheduleChart, ScheduleLegend } from "./chart";
import { usePeriod, useTableView } from "./controls";
import { fittingPeriod } from "./geometry";
import { JobTable } from "./table";

function outcome({ jobs, subject, complete }: Sketch): string {
  if (!complete) return gettext("This line does too much work to be tried out here.");
  const job = jobs.find(({ id }) => id === subject);
  if (!job) return gettext("This line submitted no job and changed none. Its output is below.");
  if (job.state === "CANCELLED") return gettext("Job %(job)s is cancelled.", { job: job.label });
  const values = { job: job.label, start: moment(job.start), end: moment(job.end) };
  return job.start === null
    ? gettext("Job %(job)s has no place in the plan yet.", values)
    : gettext("Job %(job)s starts %(start)s and ends by %(end)s.", values);
}

function SideBySide({ layout, original, changed }: Comparison) {
  const [asTable, tableButton] = useTableView();
  const { period, setPeriod, buttons } = usePeriod(
    fittingPeriod([...original.jobs, ...changed.jobs], original.now),
  );
  const sides = [
    [gettext("As you ran it"), original],
    [gettext("With the change"), changed],
  ] as const;
  return (
    <>
      <div class="toolbar row spread">
        {!asTable && <ScheduleLegend reservations={original.reservations} />}
        <div class="actions">
          {!asTable && buttons}
          {tableButton}
        </div>
      </div>
      <div class="columns">
        {sides.map(([title, sketch]) => (
          <div key={title} class="sketch">
            <h3>{title}</h3>
            <p role="status">{outcome(sketch)}</p>
            {asTable ? (
              <JobTable title={title} names={layout.names} {...sketch} />
            ) : (
              <ScheduleChart layout={layout} {...sketch} period={period} onPeriod={setPeriod} />
            )}
            <pre>{`$ ${sketch.line}\n${sketch.output}`}</pre>
          </div>
        ))}
      </div>
    </>
  );
}

export function WhatIf({
  session,
  command,
  onClose,
}: {
  session: Session;
  command: Command;
  onClose(): void;
}) {
  const [line, setLine] = useState(command.text);
  const { value, error } = useLoaded(
    () => session.ask({ type: "what_if", step: command.step, line }),
    [line],
  );
  return (
    <Dialog title={gettext("What if you had asked for something else?")} onClose={onClose} wide>
      <form class="field" onSubmit={submitting((field) => setLine(field("line")))}>
        <label for="what-if-line">
          {gettext(
            "Change the command. Options such as --nodes=4 or --time=2:00:00 go before the script's name. Your lab stays as it is.",
          )}
        </label>
        <div class="copy-field">
          <input
            id="what-if-line"
            name="line"
            defaultValue={command.text}
            required
            autocomplete="off"
            spellcheck={false}
            autofocus
          />
          <button type="submit" class="button primary">
            {gettext("Compare")}
          </button>
        </div>
      </form>
      {value ? <SideBySide {...value} /> : <Loading error={error} />}
    </Dialog>
  );
}
