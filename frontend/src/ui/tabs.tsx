import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";

export interface Tab<Name> {
  name: Name;
  title: string;
  icon: IconName;
  badge?: ComponentChildren;
}

interface Props<Name> {
  label: string;
  tabs: Tab<Name>[];
  chosen: Name | null;
  onChoose(name: Name): void;
}

/** A tab list: one stop for Tab, arrows within. Its panel names itself by `tab-NAME`. */
export function Tabs<Name extends string>({ label, tabs, chosen, onChoose }: Props<Name>) {
  const current = Math.max(
    0,
    tabs.findIndex((tab) => tab.name === chosen),
  );

  function move(event: KeyboardEvent) {
    const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 }[event.key];
    const tab = index === undefined ? undefined : tabs.at(index % tabs.length);
    if (!tab) return;
    event.preventDefault();
    onChoose(tab.name);
    document.getElementById(`tab-${tab.name}`)?.focus();
  }

  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {tabs.map(({ name, title, icon, badge }, index) => (
        <button
          key={name}
          id={`tab-${name}`}
          type="button"
          role="tab"
          aria-selected={name === chosen}
          tabIndex={index === current ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          <Icon name={icon} />
          {title}
          {badge}
        </button>
      ))}
    </div>
  );
}
