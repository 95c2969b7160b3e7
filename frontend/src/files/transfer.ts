import { gettext } from "../i18n";
import { MAX_FILE_SIZE } from "../lab/messages";
import type { Session } from "../lab/session";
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

export async function upload(session: Session, folder: string, files: File[]): Promise<void> {
  for (const file of files) {
    const { name } = file;
    const path = `${folder}/${name}`;
    const bytes =
      file.size > MAX_FILE_SIZE ? undefined : await file.arrayBuffer().catch(() => undefined);
    if (!bytes) {
      session.notices.report(
        "danger",
        gettext("%(name)s was not uploaded: only files of up to 2 MiB can be.", { name }),
      );
      continue;
    }
    const existing = session.panels.files.value.get(path);
    if (existing && !confirm(gettext("Replace %(name)s with the uploaded file?", { name })))
      continue;
    await session.send({
      type: "save_file",
      path,
      content: toBase64(new Uint8Array(bytes)),
      base_version: existing?.version ?? "",
    });
  }
}
