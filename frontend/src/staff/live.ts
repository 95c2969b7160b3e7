/** Parts of a page marked `data-live="SECONDS"` are fetched again and swapped by their id. */

import { gettext } from "../i18n";

const FOCUSABLE = "a, button, [tabindex]";
const SCROLLING = ".table-scroll, .scrolling";

const liveParts = () => [...document.querySelectorAll<HTMLElement>("[data-live]")];

/** Each response masks the form token differently, which is no change. */
const markup = (part: Element) =>
  part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");

function swap(part: HTMLElement, fresh: HTMLElement): void {
  if (markup(part) === markup(fresh)) return;
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = part.querySelector(SCROLLING);
  const position = { left: scrolled?.scrollLeft, top: scrolled?.scrollTop };
  part.replaceWith(fresh);
  fresh.querySelector(SCROLLING)?.scrollTo(position);
  const twin = [...fresh.querySelectorAll<HTMLElement>(FOCUSABLE)].find((candidate) =>
    focused?.cloneNode().isEqualNode(candidate.cloneNode()),
  );
  twin?.focus({ preventScroll: true });
}

async function refresh(): Promise<void> {
  const response = await fetch(location.href, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // Rows are ordered by urgency, so a swap in mid-click could hit another student.
  if (document.querySelector("[data-live]:active")) return;
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id);
    if (fresh) swap(part, fresh);
  }
}

export async function keepLive(): Promise<void> {
  const pause = document.getElementById("live-pause");
  const state = document.getElementById("live-state");
  const running = state?.textContent ?? "";
  const say = (text: string) => state?.textContent !== text && state?.replaceChildren(text);
  const isPaused = () => pause?.ariaPressed === "true";
  pause?.addEventListener("click", () => {
    pause.ariaPressed = String(!isPaused());
    say(isPaused() ? gettext("Updates are paused.") : running);
  });

  for (let [part] = liveParts(); part; [part] = liveParts()) {
    const seconds = Number(part.dataset.live);
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (document.hidden || isPaused()) continue;
    const reached = await refresh().then(
      () => true,
      () => false,
    );
    if (!isPaused()) say(reached ? running : gettext("Out of date: cannot reach the server."));
  }
}
