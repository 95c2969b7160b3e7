import { percent, preciseDuration } from "../format";
import { gettext, ngettext } from "../i18n";
import type { Activity, Lane, RunView } from "../lab/wire";
import { Table } from "../ui/parts";
import { Legend } from "./chart";

const FULL = 9;
const MOST_LABELS = 16;

interface Props {
  activity: Activity;
  run: RunView;
}

function laneName({ rank, thread }: Lane, { lanes }: Activity): string {
  if (lanes.every((lane) => !lane.thread)) return gettext("Rank %(rank)s", { rank });
  if (lanes.every((lane) => !lane.rank)) return gettext("Thread %(thread)s", { thread });
  return gettext("Rank %(rank)s, thread %(thread)s", { rank, thread });
}

/** The parts of its life that the thread spent computing, sending and waiting. */
function shares({ start, end, computing, sending }: Lane): number[] {
  const life = Math.max(end - start, computing + sending, 1);
  return [computing, sending, life - computing - sending].map((time) => time / life);
}

/** A skyline on `floor`, with one step for each change of height. */
function skyline(heights: number[], floor: number): string {
  const steps = heights.map((height, slot) =>
    height === heights[slot - 1] ? "" : `H${slot}V${floor - Math.min(height, FULL)}`,
  );
  return `M0 ${floor}${steps.join("")}H${heights.length}V${floor}z`;
}

function Omitted({ omitted }: Activity) {
  if (!omitted) return null;
  return (
    <p class="footnote">
      {ngettext(
        "%(count)s more thread is not shown.",
        "%(count)s more threads are not shown.",
        omitted,
      )}
    </p>
  );
}

export function ActivityChart({ activity, run }: Props) {
  const { lanes, slot } = activity;
  const every = Math.ceil(lanes.length / MOST_LABELS);
  const pitch = lanes.length > 2 * MOST_LABELS ? FULL : FULL + 1;
  const labels = lanes.filter((_, index) => index % every === 0);
  const rows = labels.length * every;
  return (
    <>
      <Legend
        entries={[
          ["computing", gettext("Computing")],
          ["sending", gettext("Sending")],
          ["idle", gettext("Waiting")],
        ]}
      />
      <div class="lanes" dir="ltr">
        <ol class="plain" aria-hidden="true">
          {labels.map((lane) => (
            <li key={`${lane.rank} ${lane.thread}`}>{laneName(lane, activity)}</li>
          ))}
        </ol>
        <svg
          role="img"
          aria-label={gettext("What each rank and thread did. The table has the figures.")}
          viewBox={`0 0 ${run.elapsed_ns / slot} ${rows * pitch}`}
          preserveAspectRatio="none"
        >
          {lanes.map((lane, row) => {
            const length = Math.max(lane.computing_slots.length, lane.sending_slots.length);
            const computing = Array.from({ length }, (_, at) => +(lane.computing_slots[at] ?? 0));
            const busy = computing.map((height, at) => height + +(lane.sending_slots[at] ?? 0));
            const [computed = "", sent = "", waited = ""] = shares(lane).map(percent);
            return (
              <g key={`${lane.rank} ${lane.thread}`}>
                <title>
                  {gettext(
                    "%(name)s: computing %(computed)s, sending %(sent)s, waiting %(waited)s",
                    { name: laneName(lane, activity), computed, sent, waited },
                  )}
                </title>
                <rect
                  class="idle"
                  x={lane.start / slot}
                  y={row * pitch}
                  width={Math.max(lane.end - lane.start, 0) / slot}
                  height={FULL}
                />
                <path class="sending" d={skyline(busy, row * pitch + FULL)} />
                <path class="computing" d={skyline(computing, row * pitch + FULL)} />
              </g>
            );
          })}
        </svg>
        <p aria-hidden="true">
          {[0, 0.5, 1].map((part) => (
            <span key={part}>{part && preciseDuration(part * run.elapsed_ns)}</span>
          ))}
        </p>
      </div>
      <Omitted {...activity} />
    </>
  );
}

export function ActivityTable({ activity }: Props) {
  const columns = [gettext("Who"), gettext("Computing"), gettext("Sending"), gettext("Waiting")];
  return (
    <>
      <Table title={gettext("What each rank and thread did")} columns={columns}>
        {activity.lanes.map((lane) => (
          <tr key={`${lane.rank} ${lane.thread}`}>
            <th scope="row">{laneName(lane, activity)}</th>
            {shares(lane).map((share, column) => (
              <td key={column}>{percent(share)}</td>
            ))}
          </tr>
        ))}
      </Table>
      <Omitted {...activity} />
    </>
  );
}
