import { points as amount, percent, preciseDuration } from "../format";
import { gettext } from "../i18n";
import type { SpeedUp } from "../lab/wire";
import { Table } from "../ui/parts";

const PLOT = { left: 40, right: 285, top: 10, bottom: 130 };
const LABEL_ROOM = 20;

interface Props {
  /** At least two, the smallest first. */
  points: SpeedUp[];
  chosen: number;
}

function Baseline({ points: [first] }: Pick<Props, "points">) {
  if (!first || first.size === 1) return null;
  const text = gettext("Your smallest run, of %(size)s, is taken to be ideal.", {
    size: first.size,
  });
  return <p class="footnote">{text}</p>;
}

export function SpeedUpChart({ points, chosen }: Props) {
  const widest = Math.max(...points.map(({ size }) => size));
  const highest = 2 * Math.ceil(Math.max(widest, ...points.map((each) => each.speed_up - 0.1)) / 2);
  const x = (size: number) => PLOT.left + ((PLOT.right - PLOT.left) * size) / widest;
  const y = (speedUp: number) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * speedUp) / highest;
  const labelled: number[] = [];
  for (const { size } of points.toReversed())
    if (labelled.every((other) => x(other) - x(size) >= LABEL_ROOM)) labelled.push(size);
  return (
    <>
      <svg
        class="speed-up"
        role="img"
        aria-label={gettext(
          "Speed-up by the number of ranks and threads. The table has the figures.",
        )}
        viewBox="0 0 300 162"
      >
        {[0, highest / 2, highest].map((speedUp) => (
          <g key={speedUp}>
            <path class="rule" d={`M${PLOT.left} ${y(speedUp)}H${PLOT.right}`} />
            <text x={PLOT.left - 5} y={y(speedUp) + 3} text-anchor="end">
              {speedUp}
            </text>
          </g>
        ))}
        {labelled.map((size) => (
          <text key={size} x={x(size)} y={PLOT.bottom + 13} text-anchor="middle">
            {size}
          </text>
        ))}
        <text x={x(widest / 2)} y={PLOT.bottom + 28} text-anchor="middle">
          {gettext("Ranks × threads")}
        </text>
        <text transform={`translate(10 ${y(highest / 2)}) rotate(-90)`} text-anchor="middle">
          {gettext("Speed-up")}
        </text>
        <path class="ideal" d={`M${x(0)} ${y(0)}L${x(widest)} ${y(widest)}`} />
        <text x={x(0.8 * widest)} y={y(0.8 * widest) - 6} text-anchor="end">
          {gettext("Ideal")}
        </text>
        <polyline points={points.map((each) => `${x(each.size)},${y(each.speed_up)}`).join(" ")} />
        {points.map(({ run, size, speed_up, elapsed_ns }) => (
          <circle
            key={run}
            class={run === chosen ? "chosen" : ""}
            cx={x(size)}
            cy={y(speed_up)}
            r={run === chosen ? 4.5 : 3}
          >
            <title>{`${size}: ${amount(speed_up)}× (${preciseDuration(elapsed_ns)})`}</title>
          </circle>
        ))}
      </svg>
      <Baseline points={points} />
    </>
  );
}

export function SpeedUpTable({ points }: Props) {
  const columns = [
    gettext("Ranks × threads"),
    gettext("Time"),
    gettext("Speed-up"),
    gettext("Efficiency"),
  ];
  return (
    <>
      <Table title={gettext("Speed-up")} columns={columns}>
        {points.map(({ run, size, speed_up, elapsed_ns }) => (
          <tr key={run}>
            <th scope="row">{size}</th>
            <td>{preciseDuration(elapsed_ns)}</td>
            <td>{amount(speed_up)}</td>
            <td>{percent(speed_up / size)}</td>
          </tr>
        ))}
      </Table>
      <Baseline points={points} />
    </>
  );
}
