import type { Signal } from "@preact/signals";

const [LEAST, MOST, STEP] = [20, 75, 5];

/** Sets `share`, the per cent of its parent that lies between it and `edge`. */
export function Splitter({
  label,
  share,
  edge,
}: {
  label: string;
  share: Signal<number>;
  edge: "left" | "bottom";
}) {
  function set(value: number) {
    share.value = Math.round(Math.min(Math.max(value, LEAST), MOST) * 10) / 10;
  }
  function drag(event: PointerEvent) {
    const handle = event.currentTarget as HTMLElement;
    const box = handle.parentElement?.getBoundingClientRect();
    if (!box || !handle.hasPointerCapture(event.pointerId)) return;
    set(
      100 *
        (edge === "left"
          ? (event.clientX - box.left) / box.width
          : (box.bottom - event.clientY) / box.height),
    );
  }
  function nudge(event: KeyboardEvent) {
    const change = { ArrowRight: STEP, ArrowUp: STEP, ArrowLeft: -STEP, ArrowDown: -STEP }[
      event.key
    ];
    if (change) set(share.value + change);
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: an hr cannot be dragged
    <div
      class={`splitter ${edge}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={edge === "left" ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(share.value)}
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={nudge}
    />
  );
}
