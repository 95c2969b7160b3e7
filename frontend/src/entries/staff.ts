import "../staff/staff.css";
import { guardEditor } from "../staff/editor";
import { keepLive } from "../staff/live";
import { keepTicks } from "../staff/ticks";

keepLive();

const editor = document.querySelector<HTMLFormElement>("form[data-validate]");
if (editor) guardEditor(editor);

const zones = document.querySelector<HTMLSelectElement>("select[data-guess-zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === here)) zones.value = here;

const chosen = document.querySelector<HTMLFormElement>("form#chosen");
if (chosen) keepTicks(chosen);
