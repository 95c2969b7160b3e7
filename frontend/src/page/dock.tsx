import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { gettext } from "../i18n";
import { DOCK_HEIGHTS, dockHeight } from "../preferences";
import { useLoaded } from "../ui/hooks";
import { IconButton } from "../ui/icon";
import { Button, Loading } from "../ui/parts";
import { type Tab, Tabs } from "../ui/tabs";
import type { Lab, View } from "./lab";
import { NoticeList } from "./status";

const cluster = () => import("../cluster/panels");
const LOADERS: Record<View, () => Promise<ComponentType<{ lab: Lab }>>> = {
  files: async () => (await import("../files/panel")).FilesPanel,
  schedule: async () => (await cluster()).SchedulePanel,
  nodes: async () => (await import("../cluster/map")).NodesPanel,
  jobs: async () => (await cluster()).JobsPanel,
  graph: async () => (await cluster()).GraphPanel,
  runs: async () => (await import("../cluster/runs")).RunsPanel,
  rewind: async () => (await import("../cluster/rewind")).RewindPanel,
};

function Content({ lab, view }: { lab: Lab; view: View }) {
  const { value: Panel, error } = useLoaded(LOADERS[view], []);
  const advice = error && gettext("This panel could not be loaded. Reload the page.");
  return Panel ? <Panel lab={lab} /> : <Loading error={advice} />;
}

export function Dock({ lab }: { lab: Lab }) {
  const { session } = lab;
  const unsaved = lab.workspace.hasUnsaved.value && (
    <span class="badge warning">{gettext("Unsaved")}</span>
  );
  const [showsAll, setShowsAll] = useState(false);
  const all: Tab<View>[] = [
    { name: "files", icon: "folder", title: gettext("Files"), badge: unsaved },
    { name: "schedule", icon: "schedule", title: gettext("Schedule") },
    { name: "nodes", icon: "grid", title: gettext("Nodes") },
    { name: "jobs", icon: "list", title: gettext("Jobs") },
    { name: "graph", icon: "graph", title: gettext("Dependencies") },
    { name: "runs", icon: "trend", title: gettext("Runs") },
    { name: "rewind", icon: "rewind", title: gettext("Rewind") },
  ];
  const offered = all.filter((tab) => lab.offers(tab.name));
  const isNeeded = ({ name, badge }: Tab<View>) =>
    badge || name === lab.view.value || (session.config.panels?.includes(name) ?? true);
  const tabs = showsAll ? offered : offered.filter(isNeeded);
  const large = dockHeight.value >= DOCK_HEIGHTS.large;
  const [open, view] = [lab.dockOpen.value, lab.view.value];
  return (
    <section class={`dock area down ${open ? "open" : ""}`} aria-label={gettext("Panels")}>
      <div class="dock-bar">
        <Tabs
          label={gettext("Panels")}
          tabs={tabs}
          chosen={open ? view : null}
          onChoose={(name) => lab.show(name)}
        />
        {tabs.length < offered.length && (
          <Button look="quiet" onClick={() => setShowsAll(true)}>
            {gettext("More panels")}
          </Button>
        )}
        {open && (
          <span class="dock-size">
            <IconButton
              icon={large ? "shrink" : "enlarge"}
              label={large ? gettext("Shrink the panel") : gettext("Enlarge the panel")}
              onClick={() => {
                dockHeight.value = DOCK_HEIGHTS[large ? "usual" : "large"];
              }}
            />
          </span>
        )}
        <IconButton
          icon={open ? "down" : "up"}
          label={open ? gettext("Close the panel") : gettext("Open the panel")}
          onClick={() => {
            lab.dockOpen.value = !open;
          }}
        />
      </div>
      {open && (
        <div class="dock-panel area" role="tabpanel" aria-labelledby={`tab-${view}`}>
          {/* A panel's code is fetched after the first prompt, so that it cannot delay that. */}
          {session.mode.value ? <Content key={view} lab={lab} view={view} /> : <Loading />}
        </div>
      )}
      <NoticeList lab={lab} />
    </section>
  );
}
