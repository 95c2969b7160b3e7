import "../staff/staff.css";
import { keepLive } from "../staff/live";
import { keepTicks } from "../staff/ticks";

keepLive();

const zones = document.querySelector<HTMLSelectElement>("select[data-guess-zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === here)) zones.value = here;

const chosen = document.querySelector<HTMLFormElement>("form#chosen");
if (chosen) keepTicks(chosen);
