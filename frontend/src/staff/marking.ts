/** Marking by keyboard, and keeping typed text from being lost. */

const TYPING = "textarea, input:not([type=checkbox])";

/** A key presses or focuses whatever has it as its `data-key`. */
export function markByKeyboard(form: HTMLFormElement): void {
  document.addEventListener("keydown", (event) => {
    const field = (event.target as HTMLElement).closest<HTMLElement>(TYPING);
    const isModified = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && isModified) {
      // A key that is held down would go on to give the next students no points.
      if (!event.repeat) form.querySelector("button")?.click();
    } else if (field) {
      if (event.key === "Escape") field.blur();
    } else if (!(isModified || event.altKey || event.repeat)) {
      const target = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(event.key)}"]`);
      if (!target) return;
      event.preventDefault();
      target.focus();
      target.click();
    }
  });

  const lines = [...form.querySelectorAll<HTMLInputElement>("[data-points]")];
  const showSum = () => {
    const sum = lines.reduce(
      (all, line) => all + (line.checked ? Number(line.dataset.points) : 0),
      0,
    );
    form.querySelector("[name=points]")?.setAttribute("placeholder", String(+sum.toFixed(2)));
  };
  if (lines.length) showSum();
  for (const line of lines) line.addEventListener("change", showSum);
}

/** Ask before leaving the page while the form has text that was not sent. */
export function guardText(form: HTMLFormElement): void {
  let isSent = false;
  form.addEventListener("submit", () => {
    isSent = true;
  });
  addEventListener("beforeunload", (event) => {
    const texts = [...form.querySelectorAll("textarea")];
    if (!isSent && texts.some((text) => text.value !== text.defaultValue)) event.preventDefault();
  });
}
