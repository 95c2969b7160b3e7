import { gettext } from "../i18n";

/** Post to the address that the page's template gives as `data-NAME` on #lab. */
export async function post<T>(name: "hint" | "help", fields: Record<string, string>): Promise<T> {
  const { [name]: url = "", csrf = "" } = document.getElementById("lab")?.dataset ?? {};
  const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken: csrf });
  try {
    const response = await fetch(url, { method: "POST", body, redirect: "error" });
    if (response.ok) return await response.json();
  } catch {
    // A network error gets the same message as a refusal.
  }
  throw new Error(gettext("The server did not take that. Try again, or reload the page."));
}
