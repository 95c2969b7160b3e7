/** The letter pressed with Ctrl, in lower case whatever Caps Lock or the layout says, or "". */
export function controlLetter(event: KeyboardEvent, { orCommand = false } = {}): string {
  // AltGr arrives as Ctrl+Alt on Windows, and types characters.
  if (event.altKey || !(event.ctrlKey || (orCommand && event.metaKey))) return "";
  const isOtherAlphabet = /^[^\P{L}a-z]$/iu.test(event.key);
  return (isOtherAlphabet ? event.code.replace("Key", "") : event.key).toLowerCase();
}

/**
 * When the focused control is removed or disabled, a browser drops the focus to the top of the page.
 * This moves it to the nearest focusable area around that control, or else calls `fallback`.
 */
export function keepFocus(fallback: () => void): void {
  let focused: Element | undefined;
  let around: EventTarget[] = [];
  document.addEventListener("focusin", (event) => {
    focused = event.target as Element;
    around = event.composedPath().slice(1);
  });
  new MutationObserver(() => {
    if (!focused || (focused.isConnected && !focused.matches(":disabled"))) return;
    const lost = [document.body, focused].includes(document.activeElement as Element);
    focused = undefined;
    if (!lost) return;
    const area = around.find(
      (each) =>
        each instanceof HTMLElement && each.isConnected && each.matches("dialog, [tabindex]"),
    ) as HTMLElement | undefined;
    area?.focus({ preventScroll: true });
    if (!area || area.matches("main")) fallback();
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
