import "../staff/staff.css";
import { guardEditor } from "../staff/editor";
import { keepLive } from "../staff/live";

keepLive();

const editor = document.querySelector<HTMLFormElement>("form[data-validate]");
if (editor) guardEditor(editor);

const zones = document.querySelector<HTMLSelectElement>("select[data-guess-zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === here)) zones.value = here;

for (const all of document.querySelectorAll<HTMLInputElement>("input[data-tick-all]")) {
  all.addEventListener("change", () => {
    const boxes = `input[type="checkbox"][name="${all.dataset.tickAll}"]`;
    for (const box of document.querySelectorAll<HTMLInputElement>(boxes)) box.checked = all.checked;
  });
}
