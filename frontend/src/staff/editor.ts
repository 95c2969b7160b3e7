/** The exercise editor: validation while typing, and no leaving with unsaved text. */

import { gettext } from "../i18n";

const TYPING_PAUSE_MS = 400;

function show(problems: string[]): void {
  const items = problems.map((textContent) =>
    Object.assign(document.createElement("li"), { textContent }),
  );
  document.getElementById("problems")?.replaceChildren(...items);
  document.getElementById("no-problems")?.toggleAttribute("hidden", problems.length > 0);
}

export function guardEditor(form: HTMLFormElement): void {
  let unsaved = "unsaved" in form.dataset;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let request = new AbortController();

  async function validate(signal: AbortSignal): Promise<void> {
    try {
      const body = new FormData(form);
      const response = await fetch(form.dataset.validate ?? "", { method: "POST", body, signal });
      show((await response.json()).problems);
    } catch {
      if (!signal.aborted) show([gettext("Cannot reach the server to check the files.")]);
    }
  }

  form.addEventListener("input", () => {
    unsaved = true;
    request.abort();
    request = new AbortController();
    clearTimeout(timer);
    timer = setTimeout(validate, TYPING_PAUSE_MS, request.signal);
  });
  form.addEventListener("submit", () => {
    unsaved = false;
  });
  // Enter would otherwise press the form's first button, which saves.
  form.querySelector<HTMLElement>("[name=new_path]")?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    document.getElementById("add-file")?.click();
  });
  addEventListener("beforeunload", (event) => {
    if (unsaved) event.preventDefault();
  });
}
