import { useState } from "preact/hooks";
import { nodeNames, size } from "../format";
import { gettext, ngettext } from "../i18n";
import type { Layout, NodeRun } from "../lab/wire";
import type { Lab } from "../page/lab";
import { useSize } from "../ui/hooks";
import { Loading, Scroller, Table } from "../ui/parts";
import { Legend } from "./chart";
import { useTableView } from "./controls";
import { indices } from "./geometry";

const MOST_CARDS = 16;
const [SMALLEST_CELL, SMALLEST_NAMED_CELL, LARGEST_CELL] = [3, 50, 72];
const MEBIBYTE = 2 ** 20;

type Kind = "idle" | "mixed" | "allocated" | "unavailable";

const TONES = { idle: "success", mixed: "info", allocated: "info", unavailable: "danger" };

function kind({ state, cpus, cpus_used }: NodeRun): Kind {
  if (cpus_used) return cpus_used < cpus ? "mixed" : "allocated";
  return /^(idle|planned)/.test(state) ? "idle" : "unavailable";
}

function usage(run: NodeRun) {
  function part(name: string, used: number, total: number, show = (n: number) => String(n)) {
    return { name, used, total, text: total ? `${show(used)} / ${show(total)}` : "–" };
  }
  return [
    part(gettext("CPUs"), run.cpus_used, run.cpus),
    part(gettext("Memory"), run.memory_used_mb, run.memory_mb, (mb) => size(mb * MEBIBYTE)),
    part(gettext("GPUs"), run.gpus_used, run.gpus),
  ];
}

interface Props {
  layout: Layout;
  runs: NodeRun[];
}

function NodeCard({ name, run }: { name: string; run: NodeRun }) {
  return (
    <div class="node-card">
      <p class="row spread">
        <strong>{name}</strong>
        <span class={`badge ${TONES[kind(run)]}`}>{run.state}</span>
      </p>
      {usage(run)
        .filter(({ total }) => total)
        .map(({ name, used, total, text }) => (
          <p key={name} class="usage row spread">
            <span>{name}</span>
            <span>{text}</span>
            <progress value={used} max={total} aria-label={name} />
          </p>
        ))}
      {run.reason && <p class="muted">{run.reason}</p>}
    </div>
  );
}

/** A cell for each node, filled as far as its CPUs are in use, and crossed out if it takes no jobs. */
function NodeGrid({ layout, runs }: Props) {
  const { ref, width, height } = useSize<HTMLDivElement>();
  const [pointed, setPointed] = useState(0);
  const count = layout.names.length;
  let cell = LARGEST_CELL;
  const columns = () => Math.max(1, Math.floor(width / cell));
  while (cell > SMALLEST_CELL && Math.ceil(count / columns()) * cell > height) cell--;
  const side = cell - Math.max(1, Math.round(cell / 10));

  const corner = (node: number) =>
    [(node % columns()) * cell + 1, Math.floor(node / columns()) * cell + 1] as const;
  const square = (node: number, share = 1) =>
    `M${corner(node)}m0 ${side}h${side}v${-side * share}h${-side}z`;
  const cross = (node: number) => `M${corner(node)}l${side} ${side}m0 ${-side}l${-side} ${side}`;
  const path = (of: Kind[], draw: (node: number, run: NodeRun) => string) =>
    runs
      .filter((run) => of.includes(kind(run)))
      .flatMap((run) => indices(run.span).map((node) => draw(node, run)))
      .join("");
  function point({ offsetX, offsetY }: PointerEvent) {
    const node = Math.floor(offsetY / cell) * columns() + Math.floor(offsetX / cell);
    if (node >= 0 && node < count) setPointed(node);
  }
  const run = runs.find(({ span }) => span[1] > pointed);

  return (
    <div class="node-map area">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section class="scroller" aria-label={gettext("Map of nodes")} tabIndex={0} ref={ref}>
        <svg
          width={columns() * cell}
          height={Math.ceil(count / columns()) * cell}
          class={cell < 8 ? "fine" : ""}
          role="img"
          aria-label={gettext("One square for each node")}
          onPointerMove={point}
          onPointerDown={point}
        >
          <path class="cells" d={path(["idle", "mixed", "allocated"], (node) => square(node))} />
          <path
            class="used"
            d={path(["mixed", "allocated"], (node, { cpus, cpus_used }) =>
              square(node, cpus_used / cpus),
            )}
          />
          <path
            class="unavailable"
            d={path(["unavailable"], (node) => square(node) + cross(node))}
          />
          {cell >= SMALLEST_NAMED_CELL &&
            layout.names.map((name, node) => (
              <text key={name} x={corner(node)[0] + side / 2} y={corner(node)[1] + side / 2}>
                {name.slice(-Math.floor(side / 6.5))}
              </text>
            ))}
          <path class="pointed" d={square(pointed)} />
        </svg>
      </section>
      {run && <NodeCard name={layout.names[pointed] ?? ""} run={run} />}
    </div>
  );
}

function NodeTable({ layout, runs }: Props) {
  const partitionsOf = ({ span }: NodeRun) =>
    Object.entries(layout.partitions)
      .filter(([, spans]) => spans.some(([first, stop]) => first < span[1] && span[0] < stop))
      .map(([name]) => name);
  return (
    <Table
      title={gettext("Nodes")}
      columns={[
        gettext("Nodes"),
        gettext("Partitions"),
        gettext("State"),
        gettext("CPUs"),
        gettext("Memory"),
        gettext("GPUs"),
        gettext("Reason"),
      ]}
    >
      {runs.map((run) => (
        <tr key={run.span[0]}>
          <th scope="row">{nodeNames([run.span], layout.names)}</th>
          <td>{partitionsOf(run).join(", ")}</td>
          <td>{run.state}</td>
          {usage(run).map(({ name, text }) => (
            <td key={name}>{text}</td>
          ))}
          <td>{run.reason}</td>
        </tr>
      ))}
    </Table>
  );
}

export function NodesPanel({ lab }: { lab: Lab }) {
  const [layout, runs] = [lab.session.panels.layout.value, lab.session.panels.nodes.value];
  const [asTable, tableButton] = useTableView();
  if (!layout || !runs.length) return <Loading />;
  const count = (of: Kind) =>
    runs.reduce((sum, run) => sum + (kind(run) === of ? run.span[1] - run.span[0] : 0), 0);
  const legend: [Kind, string][] = [
    ["idle", ngettext("%(count)s idle", "%(count)s idle", count("idle"))],
    ["mixed", ngettext("%(count)s partly used", "%(count)s partly used", count("mixed"))],
    ["allocated", ngettext("%(count)s full", "%(count)s full", count("allocated"))],
    [
      "unavailable",
      ngettext("%(count)s unavailable", "%(count)s unavailable", count("unavailable")),
    ],
  ];
  return (
    <div class="area down">
      <div class="toolbar row spread">
        <Legend entries={legend} />
        <div class="actions">{tableButton}</div>
      </div>
      {asTable ? (
        <NodeTable layout={layout} runs={runs} />
      ) : layout.names.length > MOST_CARDS ? (
        <NodeGrid layout={layout} runs={runs} />
      ) : (
        <Scroller title={gettext("Map of nodes")} class="node-cards">
          {runs.flatMap((run) =>
            indices(run.span).map((node) => (
              <NodeCard key={node} name={layout.names[node] ?? ""} run={run} />
            )),
          )}
        </Scroller>
      )}
    </div>
  );
}
