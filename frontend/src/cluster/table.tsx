import { useState } from "preact/hooks";
import { duration, moment, nodeNames } from "../format";
import { gettext } from "../i18n";
import type { Job } from "../lab/model";
import { failed, phase } from "../lab/model";
import type { JobView, ReservationView } from "../lab/wire";
import { LinkButton, Table } from "../ui/parts";

const PAGE = 200;

/** Where an exercise hides the schedule, only the student's own jobs are known, in less detail. */
export type KnownJob = Job & Partial<JobView>;

export function StateBadge({ job }: { job: Job }) {
  const ended = failed(job) ? "danger" : job.state === "COMPLETED" ? "success" : "";
  return (
    <span class={`badge ${{ waiting: "warning", running: "info", ended }[phase(job)]}`}>
      {job.state}
    </span>
  );
}

export function dependencies(job: KnownJob): string {
  return (job.depends_on ?? []).map(([kind, id]) => `${kind}:${id}`).join(", ");
}

function rank(job: KnownJob): number {
  return ["running", "waiting", "ended"].indexOf(phase(job)) + (job.own === false ? 3 : 0);
}

interface Props {
  title: string;
  jobs: KnownJob[];
  names?: string[];
  reservations?: ReservationView[];
  selected?: number;
  onSelect?(job: number): void;
}

/** The student's jobs first. This is also the table behind each chart of jobs. */
export function JobTable({
  title,
  jobs,
  names = [],
  reservations = [],
  selected,
  onSelect,
}: Props) {
  const [shown, setShown] = useState(PAGE);
  const sorted = jobs.toSorted((a, b) => rank(a) - rank(b) || a.id - b.id);
  const columns = [
    gettext("Job"),
    gettext("Name"),
    gettext("User"),
    gettext("State"),
    gettext("Nodes"),
    gettext("Limit"),
    gettext("Start"),
    gettext("End"),
    gettext("Where, or why not"),
  ];
  return (
    <Table title={title} columns={columns}>
      {sorted.slice(0, shown).map((job) => (
        <tr key={job.id} aria-current={job.id === selected || undefined}>
          <th scope="row">
            {onSelect ? (
              <LinkButton onClick={() => onSelect(job.id)}>{job.label}</LinkButton>
            ) : (
              job.label
            )}
          </th>
          <td>{job.name}</td>
          <td>{job.own === false ? job.user : `★ ${job.user ?? ""}`}</td>
          <td>
            <StateBadge job={job} />
          </td>
          <td>{job.nodes}</td>
          <td>{duration(job.time_limit)}</td>
          <td>{moment(job.start)}</td>
          <td>{moment(job.end)}</td>
          <td>
            {[
              phase(job) === "waiting" && job.reason && `(${job.reason})`,
              nodeNames(job.spans ?? [], names),
              dependencies(job),
            ]
              .filter(Boolean)
              .join(" ")}
          </td>
        </tr>
      ))}
      {reservations.map(({ name, start, end, spans }) => (
        <tr key={name}>
          <th scope="row">–</th>
          <td colSpan={2}>{name}</td>
          <td colSpan={3}>
            <span class="badge">{gettext("Reserved")}</span>
          </td>
          <td>{moment(start)}</td>
          <td>{moment(end)}</td>
          <td>{nodeNames(spans, names)}</td>
        </tr>
      ))}
      {sorted.length > shown && (
        <tr>
          <td colSpan={columns.length}>
            <LinkButton onClick={() => setShown(shown + PAGE)}>{gettext("Show more")}</LinkButton>
          </td>
        </tr>
      )}
    </Table>
  );
}
