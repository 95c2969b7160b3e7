const YEAR_SECONDS = 365 * 24 * 3600;

function isDark(): boolean {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** The choice is a cookie so that the server draws the next page in it, with no flash. */
export function offerThemes(): void {
  const button = document.querySelector("#theme-toggle");
  button?.setAttribute("aria-pressed", String(isDark()));
  button?.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    document.documentElement.dataset.theme = theme;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
    document.cookie = `theme=${theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    button.setAttribute("aria-pressed", String(isDark()));
  });
}
