import { gettext } from "../i18n";

async function copy(button: HTMLElement): Promise<void> {
  const field = document.querySelector<HTMLInputElement>(button.dataset.copy ?? "");
  if (!field) return;
  field.select();
  // Without HTTPS there is no clipboard; the text is then left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  button.dataset.label ??= button.textContent ?? "";
  button.textContent = gettext("Copied");
  setTimeout(() => button.replaceChildren(button.dataset.label ?? ""), 1500);
}

/** Behaviour that templates ask for by attribute, as the content policy forbids inline script. */
export function enhancePage(): void {
  document.addEventListener("click", (event) => {
    const target = event.target as HTMLElement;
    const copier = target.closest<HTMLElement>("[data-copy]");
    if (copier) void copy(copier);
    if (target.closest("[data-print]")) print();
    const question = target.closest<HTMLElement>("[data-confirm]")?.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
    for (const menu of document.querySelectorAll<HTMLDetailsElement>("details.menu[open]")) {
      if (!menu.contains(target) || target.closest("a, button")) menu.open = false;
    }
  });
  document.addEventListener("keydown", (event) => {
    const menu = (event.target as HTMLElement).closest<HTMLDetailsElement>("details.menu[open]");
    if (event.key !== "Escape" || !menu) return;
    menu.open = false;
    menu.querySelector("summary")?.focus();
  });
}
