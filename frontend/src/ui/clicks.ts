/**
 * Makes a double click on a button count as one click, even if the first put another button under
 * the pointer. Buttons within `data-repeats`, such as arrow keys, take every click.
 */
export function ignoreDoubleClicks(): void {
  let firstWasOnButton = false;
  function filter(event: MouseEvent) {
    const target = event.target as Element;
    if (event.detail === 1)
      firstWasOnButton = Boolean(
        target.closest("button, summary") && !target.closest("[data-repeats]"),
      );
    if (event.detail !== 2 || !firstWasOnButton) return;
    event.preventDefault();
    event.stopPropagation();
  }
  // Without its mousedown, the second click does not move the focus either.
  for (const type of ["mousedown", "click"] as const) addEventListener(type, filter, true);
}
