const YEAR_SECONDS = 365 * 24 * 3600;

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function isDark(): boolean {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

/** The choice is a cookie so that the server draws the next page in it, with no flash. */
export function offerThemes(): void {
  const button = document.querySelector("#theme-toggle");
  const showState = () => button?.setAttribute("aria-pressed", String(isDark()));
  showState();
  systemIsDark.addEventListener("change", showState);
  button?.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    document.documentElement.dataset.theme = theme;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
    document.cookie = `theme=${theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    showState();
  });
}
