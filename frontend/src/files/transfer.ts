/** Moves files between the lab and the browser. Large ones come by HTTP, so the socket stays free. */
import { gettext } from "../i18n";
import { MAX_FILE_SIZE, MAX_UPLOAD_SIZE } from "../lab/client";
import { OfflineError } from "../lab/connection";
import type { Session } from "../lab/session";
import type { Input } from "../lab/wire";
import { baseName, fromBase64, toBase64 } from "./bytes";

/** Up to this size a file is read over the socket, which costs the server less. */
const SMALL_FILE_SIZE = 64 * 1024;
/** An upload goes in parts, so that each takes a worker only a moment. */
const PART_SIZE = 512 * 1024;

export interface LabFile {
  bytes: Uint8Array;
  version: string;
  writable: boolean;
}

const addressOf = ({ config }: Session, path: string) =>
  `${config.files}?${new URLSearchParams({ path })}`;

async function get(url: string): Promise<{ headers: Headers; content: Blob }> {
  const offline = () => Promise.reject(new OfflineError());
  const response = await fetch(url, { redirect: "error" }).catch(offline);
  const content = await response.blob().catch(offline);
  if (response.ok) return { headers: response.headers, content };
  if (response.status === 400) throw new Error(await content.text());
  throw new Error(
    response.status === 404
      ? gettext("The file is no longer there.")
      : gettext("The server could not send the file. Try again."),
  );
}

/** A file for the editor. The lab itself refuses one that is too large to edit. */
export async function readFile(session: Session, path: string): Promise<LabFile> {
  const size = session.panels.files.value.get(path)?.size ?? 0;
  if (size <= SMALL_FILE_SIZE || size > MAX_FILE_SIZE) {
    const file = await session.ask({ type: "read_file", path });
    return { ...file, bytes: fromBase64(file.content) };
  }
  const { headers, content } = await get(addressOf(session, path));
  if (content.size > MAX_FILE_SIZE) throw new Error(gettext("This file is over 2 MiB."));
  return {
    bytes: new Uint8Array(await content.arrayBuffer()),
    version: headers.get("X-File-Version") ?? "",
    writable: headers.get("X-File-Writable") === "true",
  };
}

export async function download({ notices }: Session, url: string, name: string): Promise<void> {
  if (notices.shown.value.some(({ key }) => key === url)) return; // already under way
  notices.add({
    key: url,
    tone: "info",
    text: gettext("Fetching %(name)s…", { name }),
    lasting: true,
  });
  try {
    const href = URL.createObjectURL((await get(url)).content);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    const values = { name, reason: (error as Error).message };
    notices.report("danger", gettext("%(name)s was not downloaded. %(reason)s", values));
  }
  notices.dismiss(url);
}

export const downloadFile = (session: Session, path: string) =>
  download(session, addressOf(session, path), baseName(path));

async function readUpload(session: Session, file: File, replaces: boolean) {
  const { name } = file;
  const refuse = (reason: string) => void session.notices.report("danger", reason);
  if (file.size > MAX_UPLOAD_SIZE)
    return refuse(gettext("%(name)s was not uploaded: it is larger than 40 MiB.", { name }));
  if (replaces && !confirm(gettext("Replace %(name)s with the uploaded file?", { name }))) return;
  const bytes = await file.arrayBuffer().catch(() => undefined);
  return (
    bytes ??
    refuse(gettext("%(name)s was not uploaded: it is a folder, or cannot be read.", { name }))
  );
}

function uploadOne(session: Session, path: string, file: File): void {
  const existing = session.panels.files.value.get(path);
  const bytes = readUpload(session, file, Boolean(existing));
  const count = (file.size <= MAX_UPLOAD_SIZE && Math.ceil(file.size / PART_SIZE)) || 1;
  const part = async (index: number): Promise<Input | undefined> => {
    const start = index * PART_SIZE;
    const slice = (await bytes)?.slice(start, start + PART_SIZE);
    if (!slice) return;
    const content = toBase64(new Uint8Array(slice));
    const base_version = existing?.version ?? "";
    return { type: "save_file", path, content, base_version, start, has_more: index < count - 1 };
  };
  const sent = Array.from({ length: count }, (_, index) => session.send(part(index)));
  if (count === 1) return;
  const text = gettext("Uploading %(name)s…", { name: file.name });
  session.notices.add({ key: path, tone: "info", text, lasting: true });
  void Promise.all(sent).then(() => session.notices.dismiss(path));
}

/** The files go ahead of any command that is typed next. */
export function upload(session: Session, folder: string, files: File[]): void {
  for (const file of files) uploadOne(session, `${folder}/${file.name}`, file);
}
