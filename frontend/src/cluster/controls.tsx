import { useState } from "preact/hooks";
import { gettext } from "../i18n";
import { screenReader } from "../preferences";
import { IconButton } from "../ui/icon";
import { Toggle } from "../ui/parts";
import { type Period, shifted, zoomed } from "./geometry";

/** Whether a chart is shown as its table, and the button that switches. */
export function useTableView() {
  const [chosen, choose] = useState<boolean>();
  const asTable = chosen ?? screenReader.value;
  return [
    asTable,
    <Toggle key="table" title={gettext("Table")} on={asTable} onChange={choose} />,
  ] as const;
}

/** A period that follows `fitting` until the student moves it, and the buttons that do so. */
export function usePeriod(fitting: Period) {
  const [chosen, setPeriod] = useState<Period>();
  const period = chosen ?? fitting;
  const moves = [
    ["left", gettext("Earlier"), shifted(period, -0.3)],
    ["right", gettext("Later"), shifted(period, 0.3)],
    ["minus", gettext("Zoom out"), zoomed(period, 2, 0.1)],
    ["plus", gettext("Zoom in"), zoomed(period, 0.5, 0.1)],
  ] as const;
  const buttons = (
    <div class="actions" data-repeats>
      {moves.map(([icon, label, moved]) => (
        <IconButton key={icon} icon={icon} label={label} onClick={() => setPeriod(moved)} />
      ))}
      <Toggle
        title={gettext("Fit")}
        on={!chosen}
        onChange={(fit) => setPeriod(fit ? undefined : period)}
      />
    </div>
  );
  return { period, setPeriod, buttons };
}
