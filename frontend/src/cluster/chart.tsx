import { useId, useMemo, useRef } from "preact/hooks";
import { DAY, date, MINUTE, moment, timeOfDay } from "../format";
import { gettext, ngettext } from "../i18n";
import { phase } from "../lab/model";
import type { JobView, Layout, Millis, ReservationView, Span } from "../lab/wire";
import { useSize } from "../ui/hooks";
import { blocks, indices, type Period, shifted, ticks, zoomed } from "./geometry";

const AXIS_HEIGHT = 22;
const CHARACTER_WIDTH = 6.6;
const LABEL_HEIGHT = 13;
const DRAG_THRESHOLD = 4;
const MOST_WIDENED = 16;

interface Props {
  layout: Layout;
  jobs: JobView[];
  reservations: ReservationView[];
  now: Millis;
  period: Period;
  rows?: Span;
  selected?: number;
  blockers?: number[];
  onSelect?(job: number): void;
  onPeriod?(period: Period): void;
}

function tickLabel(time: Millis): string {
  return time % DAY ? timeOfDay(time).slice(0, time % MINUTE ? 8 : 5) : date(time);
}

/** Lists a job's labels, the longest first. A block takes the first that fits. */
function labelsFor({ own, label, name, user }: JobView): string[] {
  return own
    ? [`★ ${label} ${name}`, `★ ${label}`, "★"]
    : [`${label} ${name} (${user})`, `${label} ${user}`, label];
}

function summary(job: JobView): string {
  const nodes = ngettext("%(count)s node", "%(count)s nodes", job.nodes);
  return `${job.label} ${job.name} (${job.user})\n${job.state}, ${nodes}\n${moment(job.start)} – ${moment(job.end)}`;
}

/** Nodes against time. Drag to move along it; the wheel zooms. */
export function ScheduleChart(props: Props) {
  const { layout, jobs, reservations, now, period, selected, blockers, onSelect, onPeriod } = props;
  const { ref, width, height } = useSize<HTMLDivElement>();
  const hatch = useId();
  const drag = useRef<{ x: number; period: Period; job?: string; moved?: boolean } | null>(null);

  const [firstRow, stopRow] = props.rows ?? [0, layout.names.length];
  const longestName = useMemo(
    () => layout.names.reduce((most, name) => Math.max(most, name.length), 0),
    [layout],
  );
  const left = Math.min(longestName, 16) * CHARACTER_WIDTH + 14;
  const plotWidth = Math.max(width - left, 1);
  const rowHeight = Math.max(height - AXIS_HEIGHT, 1) / (stopRow - firstRow);
  const stacked = rowHeight >= 2;
  const placed = useMemo(() => blocks(jobs, stacked), [jobs, stacked]);

  const [from, to] = period;
  const x = (time: Millis) =>
    left + ((Math.min(Math.max(time, from), to) - from) / (to - from)) * plotWidth;
  const y = (row: number) =>
    AXIS_HEIGHT + (Math.min(Math.max(row, firstRow), stopRow) - firstRow) * rowHeight;

  /** One CPU of a node would be a hairline, and the student's own jobs must stand out. */
  function widened([top, bottom]: Span): Span {
    const least = LABEL_HEIGHT / rowHeight;
    if (bottom - top >= least || bottom <= firstRow || top >= stopRow) return [top, bottom];
    const start = Math.max(firstRow, Math.min(top, stopRow - least));
    return [start, start + least];
  }

  function shape(start: Millis, end: Millis, bands: Span[], labels: string[]) {
    const visible = bands.filter(([top, bottom]) => bottom > firstRow && top < stopRow);
    if (end < from || start > to || !visible.length) return null;
    const [x0, length] = [x(start), Math.max(x(end) - x(start), 3)];
    const tall = ([top, bottom]: Span) => y(bottom) - y(top);

    // A label must not cross the "now" line, so it goes on the wider side of it.
    const [gone, toCome] = [x(now) - x0, x0 + length - x(now)];
    const crossed = gone > 0 && toCome > 0;
    const labelX = crossed && toCome > gone ? x(now) : x0;
    const room = Math.floor(((crossed ? Math.max(gone, toCome) : length) - 8) / CHARACTER_WIDTH);
    const text = labels.find((label) => label.length <= room);
    return (
      <>
        <path
          d={visible
            .map((band) => `M${x0} ${y(band[0])}h${length}v${Math.max(tall(band), 1)}h${-length}z`)
            .join("")}
        />
        {visible
          .filter((band) => text && tall(band) >= LABEL_HEIGHT - 2)
          .map((band) => (
            <text key={band[0]} x={labelX + 5} y={y(band[0]) + tall(band) / 2}>
              {text}
            </text>
          ))}
      </>
    );
  }

  function press(event: PointerEvent) {
    const job = (event.target as Element).closest<SVGElement>("[data-job]")?.dataset.job;
    drag.current = { x: event.clientX, period, job };
    ref.current?.setPointerCapture(event.pointerId);
  }
  function move(event: PointerEvent) {
    const start = drag.current;
    if (!start || (!start.moved && Math.abs(event.clientX - start.x) < DRAG_THRESHOLD)) return;
    start.moved = true;
    onPeriod?.(shifted(start.period, (start.x - event.clientX) / plotWidth));
  }
  function release(event: PointerEvent) {
    if (event.type === "pointerup" && drag.current?.job && !drag.current.moved)
      onSelect?.(Number(drag.current.job));
    drag.current = null;
  }
  function wheel(event: WheelEvent) {
    if (!onPeriod) return;
    event.preventDefault();
    const at =
      (event.clientX - (ref.current?.getBoundingClientRect().left ?? 0) - left) / plotWidth;
    onPeriod(shifted(zoomed(period, Math.exp(event.deltaY / 500), at), event.deltaX / plotWidth));
  }

  const labelEvery = 2 ** Math.max(0, Math.ceil(Math.log2((LABEL_HEIGHT + 3) / rowHeight)));
  const labelled = indices([0, Math.ceil((stopRow - firstRow) / labelEvery)]).map(
    (n) => firstRow + n * labelEvery,
  );
  const prominence = ({ job }: { job: JobView }) =>
    Number(job.own) + Number(blockers?.includes(job.id) ?? 0) + 2 * Number(job.id === selected);
  const fewOwn =
    placed
      .filter(({ job, start, end }) => job.own && end >= from && start <= to)
      .flatMap(({ bands }) => bands).length <= MOST_WIDENED;
  const nowShown = now >= from && now <= to;

  return (
    <div
      class={onPeriod ? "chart movable" : "chart"}
      ref={ref}
      onPointerDown={press}
      onPointerMove={move}
      onPointerUp={release}
      onPointerCancel={release}
      onWheel={wheel}
    >
      {width > 0 && (
        <svg
          class={fewOwn ? "" : "crowded"}
          width={width}
          height={height}
          role="img"
          aria-label={gettext("Schedule of nodes against time, from %(from)s to %(to)s", {
            from: moment(from),
            to: moment(to),
          })}
        >
          <pattern
            id={hatch}
            width="7"
            height="7"
            patternUnits="userSpaceOnUse"
            patternTransform="rotate(45)"
          >
            <path class="hatch" d="M1 0v7" />
          </pattern>
          <rect
            class="past"
            x={left}
            y={AXIS_HEIGHT}
            width={x(now) - left}
            height={height - AXIS_HEIGHT}
          />
          {labelled.map((row) => (
            <g key={row} class="axis">
              <path d={`M${left} ${y(row)}H${width}`} />
              <text x={left - 7} y={y(row) + Math.max(rowHeight / 2, 4)} text-anchor="end">
                {layout.names[row]}
              </text>
            </g>
          ))}
          {ticks(period, plotWidth / 76).map((time) => (
            <g key={time} class="axis">
              <path d={`M${x(time)} ${AXIS_HEIGHT - 3}V${height}`} />
              {x(time) < width - 24 && !(nowShown && Math.abs(x(time) - x(now)) < 44) && (
                <text x={x(time)} y={10} text-anchor="middle">
                  {tickLabel(time)}
                </text>
              )}
            </g>
          ))}
          {reservations.map(({ name, start, end, spans }) => (
            <g key={name} class="reservation" fill={`url(#${hatch})`}>
              <title>{`${name}\n${moment(start)} – ${moment(end)}`}</title>
              {shape(start, end, spans, [name])}
            </g>
          ))}
          {placed
            .toSorted((a, b) => prominence(a) - prominence(b))
            .map(({ job, start, end, bands, past }) => {
              const drawn = shape(
                start,
                end,
                job.id === selected || (job.own && fewOwn) ? bands.map(widened) : bands,
                labelsFor(job),
              );
              const marks = [
                past ? "ended" : phase(job),
                job.own && "own",
                job.id === selected && "selected",
                blockers?.includes(job.id) && "blocker",
              ];
              return (
                drawn && (
                  <g
                    key={past ? `${job.id} ${start}` : job.id}
                    data-job={job.id}
                    class={`block ${marks.filter(Boolean).join(" ")}`}
                  >
                    <title>{summary(job)}</title>
                    {drawn}
                  </g>
                )
              );
            })}
          {nowShown && (
            <g class="now" transform={`translate(${x(now)})`}>
              <path d={`M0 16V${height}`} />
              <rect x={-19} y={2} width={38} height={16} rx={8} />
              <text y={10} text-anchor="middle">
                {gettext("now")}
              </text>
            </g>
          )}
        </svg>
      )}
    </div>
  );
}

export function Legend({ entries }: { entries: [mark: string, text: string][] }) {
  return (
    <ul class="legend row plain">
      {entries.map(([mark, text]) => (
        <li key={mark}>
          <span class={`swatch ${mark}`} />
          {text}
        </li>
      ))}
    </ul>
  );
}

export function ScheduleLegend({ reservations }: { reservations: ReservationView[] }) {
  const entries: [string, string][] = [
    ["own", gettext("★ Yours")],
    ["running", gettext("Running")],
    ["waiting", gettext("Planned")],
    ["ended", gettext("Ended")],
  ];
  if (reservations.length) entries.push(["reserved", gettext("Reserved")]);
  return <Legend entries={entries} />;
}
