import { useId } from "preact/hooks";
import { gettext } from "../i18n";
import type { JobView } from "../lab/wire";
import { Scroller } from "../ui/parts";
import { StateBadge } from "./table";

const BOX = { width: 160, height: 46 };
const GAP = { x: 70, y: 8 };
const MARGIN = 12;

interface Props {
  columns: JobView[][];
  selected?: number;
  onSelect(job: number): void;
}

export function DependencyGraph({ columns, selected, onSelect }: Props) {
  const arrow = useId();
  const rows = Math.max(...columns.map((column) => column.length));
  const boxes = new Map(
    columns.flatMap((column, across) =>
      column.map((job, down) => {
        const x = MARGIN + across * (BOX.width + GAP.x);
        const y = MARGIN + (down + (rows - column.length) / 2) * (BOX.height + GAP.y);
        return [job.id, { job, x, y }] as const;
      }),
    ),
  );
  const size = {
    width: 2 * MARGIN + columns.length * (BOX.width + GAP.x) - GAP.x,
    height: 2 * MARGIN + rows * (BOX.height + GAP.y) - GAP.y,
  };

  return (
    <Scroller title={gettext("Graph of dependent jobs")} class="graph-frame">
      <div class="graph" style={{ width: `${size.width}px`, height: `${size.height}px` }} dir="ltr">
        <svg {...size} aria-hidden="true">
          <marker
            id={arrow}
            markerWidth="8"
            markerHeight="8"
            refX="7"
            refY="4"
            orient="auto"
            markerUnits="userSpaceOnUse"
          >
            <path class="arrow" d="M0 0 8 4 0 8z" />
          </marker>
          {[...boxes.values()].flatMap(({ job, x, y }) =>
            job.depends_on.map(([kind, id], index) => {
              const parent = boxes.get(id);
              if (!parent) return null;
              const [x0, y0, y1] = [
                parent.x + BOX.width,
                parent.y + BOX.height / 2,
                y + BOX.height / 2,
              ];
              const bend = x - GAP.x / 2;
              const firstOfKind = job.depends_on.findIndex(([other]) => other === kind) === index;
              return (
                <g
                  key={`${job.id} ${kind} ${id}`}
                  class={kind === "afterok" ? "edge" : "edge loose"}
                >
                  <path
                    d={`M${x0} ${y0}H${x - GAP.x}C${bend} ${y0} ${bend} ${y1} ${x - 8} ${y1}h8`}
                    marker-end={`url(#${arrow})`}
                  />
                  {firstOfKind && (
                    <text x={x - 5} y={y1 - 7 + (index ? 21 : 0)} text-anchor="end">
                      {kind}
                    </text>
                  )}
                </g>
              );
            }),
          )}
        </svg>
        {[...boxes.values()].map(({ job, x, y }) => (
          <button
            key={job.id}
            type="button"
            aria-pressed={job.id === selected}
            style={{
              left: `${x}px`,
              top: `${y}px`,
              width: `${BOX.width}px`,
              height: `${BOX.height}px`,
            }}
            onClick={() => onSelect(job.id)}
          >
            <strong>
              {job.label} {job.name}
            </strong>
            {job.reason === "DependencyNeverSatisfied" ? (
              <span class="badge danger">{gettext("Can never start")}</span>
            ) : (
              <StateBadge job={job} />
            )}
          </button>
        ))}
      </div>
    </Scroller>
  );
}
