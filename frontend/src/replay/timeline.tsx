import { StateBadge } from "../cluster/table";
import { duration, moment } from "../format";
import { gettext } from "../i18n";
import { phase } from "../lab/model";
import type { JobChanged, Millis } from "../lab/wire";
import { Empty, Table } from "../ui/parts";

interface Props {
  jobs: JobChanged[];
  from: Millis;
  to: Millis;
  now: Millis;
}

/** A row for each job: its figures, and a bar for its wait and its run within the attempt. */
export function Timeline({ jobs, from, to, now }: Props) {
  if (!jobs.length) return <Empty title={gettext("No job had been submitted yet")} />;
  const percent = (length: Millis) => `${(100 * length) / Math.max(to - from, 1)}%`;
  const bar = (start: Millis, end: Millis) => ({
    left: percent(start - from),
    width: percent(end - start),
  });
  const columns = [
    gettext("Job"),
    gettext("State"),
    gettext("Nodes"),
    gettext("Limit"),
    gettext("Waited"),
    gettext("Ran"),
    `${moment(from)} – ${moment(to)}`,
  ];
  return (
    <Table title={gettext("Job timeline")} columns={columns}>
      {jobs.map((job) => {
        const end = phase(job) === "ended" ? (job.end ?? now) : now;
        const start = phase(job) === "waiting" ? end : (job.start ?? end);
        return (
          <tr key={job.id}>
            <th scope="row">
              {job.label} {job.name}
            </th>
            <td>
              <StateBadge job={job} />
            </td>
            <td>{job.nodes}</td>
            <td>{duration(job.time_limit)}</td>
            <td>{duration(start - job.submit)}</td>
            <td>{duration(end - start)}</td>
            <td class="track">
              <div>
                {start > job.submit && (
                  <span class="swatch waiting" style={bar(job.submit, start)} />
                )}
                {end > start && <span class="swatch own" style={bar(start, end)} />}
                <span class="needle" style={bar(now, now)} />
              </div>
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
