import type { Millis, Span } from "./lab/wire";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const language = globalThis.document?.documentElement.lang || "en";
// A lab lives in UTC, whatever the browser's zone, so that the page agrees with `date`.
const weekdays = new Intl.DateTimeFormat(language, { weekday: "short", timeZone: "UTC" });
const dates = new Intl.DateTimeFormat(language, {
  weekday: "short",
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

export const timeOfDay = (time: Millis) => new Date(time).toISOString().slice(11, 19);
export const date = (time: Millis) => dates.format(time);
export const weekday = (time: Millis) => weekdays.format(time);

export function moment(time: Millis | null): string {
  return time === null ? "–" : `${weekday(time)} ${timeOfDay(time)}`;
}

/** As squeue writes it: 5:00, 2:30:00, 1-00:00:00. */
export function duration(length: Millis | null): string {
  if (length === null) return "UNLIMITED";
  const days = Math.floor(length / DAY);
  const rest = timeOfDay(length % DAY);
  return days ? `${days}-${rest}` : rest.replace(/^00:/, "").replace(/^0/, "");
}

/** To three digits, in the unit that suits: 840 µs, 12.5 ms, 3.07 s. */
export function preciseDuration(nanoseconds: number): string {
  if (nanoseconds >= 1e12) return duration(nanoseconds / 1e6);
  const power = Math.floor(Math.log10(Math.max(nanoseconds, 1)) / 3);
  const amount = nanoseconds / 1000 ** power;
  const digits = amount.toLocaleString(language, { maximumSignificantDigits: 3 });
  return `${digits} ${["ns", "µs", "ms", "s"][power]}`;
}

export const percent = (share: number) => share.toLocaleString(language, { style: "percent" });

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const amount = (bytes / 1024 ** power).toLocaleString(language, { maximumFractionDigits: 1 });
  return `${amount} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export const points = (amount: number) =>
  amount.toLocaleString(language, { maximumFractionDigits: 2 });

export function nodeNames(spans: Span[], names: string[]): string {
  const shown = spans
    .slice(0, 8)
    .map(([first, stop]) =>
      stop - first > 1 ? `${names[first]}–${names[stop - 1]}` : names[first],
    );
  return shown.join(", ") + (spans.length > shown.length ? ", …" : "");
}
