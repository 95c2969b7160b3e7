/** The exercise editor. It sends what it shows, and stays on the page unless that was saved. */

import { EditorView } from "@codemirror/view";
import { asText } from "../files/bytes";
import { editorState } from "../files/code-editor";
import { gettext } from "../i18n";

const TYPING_PAUSE_MS = 400;
const MAX_EDITABLE_SIZE = 200_000;

interface Answer {
  problems: string[];
  saved?: string;
  newer?: { id: number; url: string };
}

function part<T extends HTMLElement>(selector: string, within: ParentNode = document): T {
  const found = within.querySelector<T>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** One file: its text in an editor, or an upload, or neither if it is saved and not text. */
class FileRow {
  readonly path: string;
  private readonly savedText: string | undefined;
  private view: EditorView | undefined;
  private upload: Blob | undefined;

  constructor(
    readonly element: HTMLDetailsElement,
    private readonly onChange: () => void,
  ) {
    this.path = element.dataset.path ?? "";
    this.savedText = element.querySelector("template")?.content.textContent ?? undefined;
    if (this.savedText !== undefined) this.show(this.savedText);
    this.removeBox?.addEventListener("change", onChange);
  }

  get removeBox(): HTMLInputElement | null {
    return this.element.querySelector("label > input");
  }

  get changedContent(): Blob | undefined {
    const text = this.view?.state.doc.toString();
    return text === undefined || text === this.savedText ? this.upload : new Blob([text]);
  }

  show(content: string | Blob): void {
    const frame = part(".code-field", this.element);
    this.view?.destroy();
    this.view = this.upload = undefined;
    if (typeof content === "string") {
      const listener = EditorView.updateListener.of((it) => it.docChanged && this.onChange());
      this.view = new EditorView({
        parent: frame,
        state: editorState(this.path, content, listener),
      });
    } else this.upload = content;
    frame.hidden = !this.view;
    part("p", this.element).hidden = !frame.hidden;
  }
}

async function textOrFile(file: File): Promise<string | Blob> {
  const bytes = await file.arrayBuffer();
  const text = file.size > MAX_EDITABLE_SIZE ? undefined : asText(new Uint8Array(bytes));
  return text?.replace(/^\ufeff/, "").replaceAll("\r\n", "\n") ?? new Blob([bytes]);
}

const tokenIn = (page: ParentNode) =>
  part<HTMLInputElement>("[name=csrfmiddlewaretoken]", page).value;

let token: string | undefined;

/** Throws an error whose message is for the author. */
async function send(body: FormData, signal: AbortSignal | null = null): Promise<Answer> {
  const ask = (options: RequestInit) =>
    fetch(location.pathname, { ...options, signal, redirect: "manual" }).catch(() => {
      throw new Error(gettext("The server cannot be reached."));
    });
  const post = () =>
    ask({ method: "POST", body, headers: { "X-CSRFToken": token ?? tokenIn(document) } });
  let response = await post();
  // Signing in again changes the token.
  if (response.status === 403) {
    response = await ask({});
    if (response.ok) {
      token = tokenIn(new DOMParser().parseFromString(await response.text(), "text/html"));
      response = await post();
    }
  }
  part("#sign-in").hidden = response.type !== "opaqueredirect";
  if (response.type === "opaqueredirect") throw new Error(gettext("You are signed out."));
  if (response.status === 413) throw new Error(gettext("An exercise can hold 8 MB."));
  if (!response.ok) throw new Error(`${gettext("The server refused.")} (${response.status})`);
  return response.json();
}

function showProblems(problems: string[]): void {
  const items = problems.map((textContent) =>
    Object.assign(document.createElement("li"), { textContent }),
  );
  part("#problems").replaceChildren(...items);
  part("#no-problems").hidden = problems.length > 0;
}

export function runEditor(): void {
  const rows = [...document.querySelectorAll<HTMLDetailsElement>(".exercise-file")].map(
    (element) => new FileRow(element, checkSoon),
  );
  let checking = new AbortController();
  let isSaving = false;
  let isSaved = false;

  function changes(): FormData {
    const body = new FormData();
    for (const { path, removeBox, changedContent } of rows) {
      if (removeBox?.checked) body.append("remove", path);
      else if (changedContent) {
        body.append("path", path);
        body.append("content", changedContent, "content");
      }
    }
    return body;
  }

  function checkSoon(): void {
    isSaved = false;
    checking.abort();
    checking = new AbortController();
    const { signal } = checking;
    setTimeout(async () => {
      if (signal.aborted) return;
      const { problems } = await send(changes(), signal).catch((error: Error) => ({
        problems: [error.message],
      }));
      if (!signal.aborted) showProblems(problems);
    }, TYPING_PAUSE_MS);
  }

  function refuse(cause: string, newer?: Answer["newer"]): void {
    part("#not-saved").hidden = false;
    part("#cause").textContent = cause;
    part("#newer").hidden = !newer;
    if (newer) {
      part<HTMLAnchorElement>("#newer a").href = newer.url;
      part("#newer button").dataset.latest = String(newer.id);
    }
    part("#not-saved").focus();
  }

  async function save(latest: string): Promise<void> {
    const body = changes();
    body.append("save", "");
    body.append("latest", latest);
    const { problems, saved, newer } = await send(body);
    showProblems(problems);
    if (saved) {
      isSaved = true;
      location.assign(saved);
    } else if (newer) refuse(gettext("A newer version was saved after you opened this."), newer);
    else refuse(problems[0] ?? "");
  }

  for (const button of document.querySelectorAll<HTMLElement>("button[data-latest]")) {
    button.addEventListener("click", async () => {
      if (isSaving) return;
      // Whatever was typed while the files are on their way would be lost.
      isSaving = part("#editor").inert = true;
      await save(button.dataset.latest ?? "").catch((error: Error) => refuse(error.message));
      isSaving = part("#editor").inert = false;
    });
  }

  /** Without `content`, a file that exists keeps what it has. */
  function add(path: string, content?: string | Blob): void {
    let row = rows.find((each) => each.path === path);
    if (!row) {
      const blank = document.importNode(part<HTMLTemplateElement>("#blank-file").content, true);
      const element = part<HTMLDetailsElement>("details", blank);
      element.dataset.path = part("summary", element).textContent = path;
      part("#files").append(element);
      row = new FileRow(element, checkSoon);
      rows.push(row);
      content ??= "";
    }
    if (content !== undefined) row.show(content);
    if (row.removeBox) row.removeBox.checked = false;
    row.element.open = true;
    checkSoon();
  }

  const newPath = part<HTMLInputElement>("#new-path");
  part("#add-file").addEventListener("submit", (event) => {
    event.preventDefault();
    if (newPath.value.trim()) add(newPath.value.trim());
    newPath.value = "";
  });
  const picker = part<HTMLInputElement>("#upload");
  picker.addEventListener("change", async () => {
    const folder = newPath.value.trim().endsWith("/") ? newPath.value.trim() : "";
    for (const file of picker.files ?? []) add(folder + file.name, await textOrFile(file));
    picker.value = "";
  });
  addEventListener("beforeunload", (event) => {
    if (!isSaved && [...changes()].length > 0) event.preventDefault();
  });
}
