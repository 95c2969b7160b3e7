import "../staff/staff.css";
import "../staff/marking.css";
import "../staff/certificate.css";
import "../staff/paths.css";
import { keepLive } from "../staff/live";
import { guardText, markByKeyboard } from "../staff/marking";
import { keepTicks } from "../staff/ticks";

keepLive();

const zones = document.querySelector<HTMLSelectElement>("select[data-guess-zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === here)) zones.value = here;

const chosen = document.querySelector<HTMLFormElement>("form#chosen");
if (chosen) keepTicks(chosen);

const marking = document.querySelector<HTMLFormElement>("form#marking");
if (marking) markByKeyboard(marking);
for (const form of document.querySelectorAll<HTMLFormElement>("[data-guard-text]")) guardText(form);
