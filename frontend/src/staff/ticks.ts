/** Ticks in a list of people last across its pages and searches, until their form is sent. */

import { gettext } from "../i18n";

const NAMES_SHOWN = 5;

export function keepTicks(form: HTMLFormElement): void {
  const key = `ticks ${location.pathname}`;
  const boxes = [...document.querySelectorAll<HTMLInputElement>(`input[form="${form.id}"]`)];
  const note = Object.assign(document.createElement("p"), { className: "ticked small" });
  const untick = Object.assign(document.createElement("button"), {
    type: "button",
    className: "button small quiet",
    textContent: gettext("Untick all"),
  });
  form.append(note);
  // By the value of each box: its field's name and the person's.
  const ticked = new Map<string, [string, string]>(JSON.parse(sessionStorage.getItem(key) ?? "[]"));

  function show(): void {
    sessionStorage.setItem(key, JSON.stringify([...ticked]));
    for (const box of boxes) box.checked = ticked.has(box.value);
    const here = new Set(boxes.map((box) => box.value));
    const elsewhere = [...ticked].filter(([value]) => !here.has(value));
    const fields = elsewhere.map(([value, [name]]) =>
      Object.assign(document.createElement("input"), { type: "hidden", name, value }),
    );
    const names = elsewhere.slice(0, NAMES_SHOWN).map(([, [, person]]) => person);
    if (elsewhere.length > NAMES_SHOWN) names.push(`+${elsewhere.length - NAMES_SHOWN}`);
    note.hidden = elsewhere.length === 0;
    note.replaceChildren(`${gettext("Also ticked:")} ${names.join(", ")} `, untick, ...fields);
  }

  function tick(changed: HTMLInputElement[], checked: boolean): void {
    for (const box of changed) {
      if (checked) ticked.set(box.value, [box.name, box.ariaLabel ?? ""]);
      else ticked.delete(box.value);
    }
    show();
  }

  for (const box of boxes) box.addEventListener("change", () => tick([box], box.checked));
  const all = document.querySelector<HTMLInputElement>("input[data-tick-all]");
  all?.addEventListener("change", () => tick(boxes, all.checked));
  untick.addEventListener("click", () => {
    ticked.clear();
    show();
  });
  form.addEventListener("submit", () => sessionStorage.removeItem(key));
  show();
}
