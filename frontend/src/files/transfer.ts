import { gettext } from "../i18n";
import { MAX_FILE_SIZE } from "../lab/client";
import type { Session } from "../lab/session";
import type { Input } from "../lab/wire";
import { baseName, fromBase64, toBase64 } from "./bytes";

/** Download one file or, with no path, the home folder as a zip. */
export async function download(session: Session, path?: string): Promise<void> {
  try {
    const file = await session.ask(path ? { type: "read_file", path } : { type: "pack_home" });
    const href = URL.createObjectURL(
      new Blob([fromBase64(file.content)], { type: "application/octet-stream" }),
    );
    Object.assign(document.createElement("a"), {
      href,
      download: path ? baseName(path) : "home.zip",
    }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    session.notices.report("danger", (error as Error).message);
  }
}

async function prepareUpload(
  session: Session,
  path: string,
  file: File,
): Promise<Input | undefined> {
  const { name } = file;
  const existing = session.panels.files.value.get(path);
  const refuse = (reason: string) => void session.notices.report("danger", reason);
  if (file.size > MAX_FILE_SIZE)
    return refuse(gettext("%(name)s was not uploaded: it is larger than 2 MiB.", { name }));
  if (existing && !confirm(gettext("Replace %(name)s with the uploaded file?", { name }))) return;
  const bytes = await file.arrayBuffer().catch(() => undefined);
  if (!bytes)
    return refuse(
      gettext("%(name)s was not uploaded: it is a folder, or cannot be read.", { name }),
    );
  const content = toBase64(new Uint8Array(bytes));
  return { type: "save_file", path, content, base_version: existing?.version ?? "" };
}

/** The files go ahead of any command that is typed next. */
export function upload(session: Session, folder: string, files: File[]): void {
  for (const file of files)
    void session.send(prepareUpload(session, `${folder}/${file.name}`, file));
}
