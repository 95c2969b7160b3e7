import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { moment, size } from "../format";
import { gettext } from "../i18n";
import type { FileEntry } from "../lab/wire";
import type { Lab } from "../page/lab";
import { submitting } from "../ui/hooks";
import { Icon, IconButton } from "../ui/icon";
import { Dialog } from "../ui/parts";
import { baseName, folderOf } from "./bytes";
import { download, upload } from "./transfer";

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function byFolder(files: Iterable<FileEntry>): Map<string, FileEntry[]> {
  const rank = ({ kind, path }: FileEntry) =>
    2 * Number(baseName(path).startsWith(".")) + Number(kind !== "folder");
  const folders = new Map<string, FileEntry[]>();
  for (const file of [...files].sort((a, b) => rank(a) - rank(b) || byName(a.path, b.path))) {
    const folder = folderOf(file.path);
    if (!folders.get(folder)?.push(file)) folders.set(folder, [file]);
  }
  return folders;
}

interface Props {
  lab: Lab;
  folders: Map<string, FileEntry[]>;
  path: string;
}

function Entries({ lab, folders, path, label }: Props & { label?: string }) {
  return (
    <ul aria-label={label}>
      {folders.get(path)?.map((file) => (
        <Entry key={file.path} lab={lab} folders={folders} file={file} />
      ))}
    </ul>
  );
}

function Entry({ lab, folders, file }: Omit<Props, "path"> & { file: FileEntry }) {
  const [open, setOpen] = useState(false);
  const { path } = file;
  const isFolder = file.kind === "folder";
  return (
    <li data-folder={isFolder ? path : undefined}>
      <button
        type="button"
        class="item"
        aria-expanded={isFolder ? open : undefined}
        aria-current={lab.workspace.active.value?.path === path || undefined}
        title={isFolder ? undefined : `${size(file.size)}, ${moment(file.modified)}`}
        onClick={() => (isFolder ? setOpen(!open) : lab.edit(path))}
      >
        <Icon name={isFolder ? (open ? "down" : "right") : "file"} />
        <span>{baseName(path)}</span>
      </button>
      {open && <Entries lab={lab} folders={folders} path={path} />}
    </li>
  );
}

interface HomeProps extends Props {
  words: Record<"title" | "list" | "create" | "upload", string>;
  children?: ComponentChildren;
}

/** One machine's home folder, with its buttons. `children` are further buttons. */
function Home({ lab, path, folders, words, children }: HomeProps) {
  const { session } = lab;
  const picker = useRef<HTMLInputElement>(null);
  const [naming, setNaming] = useState(false);

  function pick({ currentTarget }: { currentTarget: HTMLInputElement }) {
    upload(session, path, [...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  }
  function create(name: string) {
    setNaming(false);
    lab.edit(`${path}/${name.trim()}`);
  }
  return (
    <div class="home" data-folder={path}>
      <div class="toolbar row spread">
        <strong>{words.title}</strong>
        <div class="actions">
          {session.canAct.value && (
            <IconButton icon="plus" label={words.create} onClick={() => setNaming(true)} />
          )}
          {session.canAct.value && (
            <IconButton
              icon="upload"
              label={words.upload}
              onClick={() => picker.current?.click()}
            />
          )}
          {children}
        </div>
        <input type="file" multiple hidden ref={picker} onChange={pick} />
      </div>
      <Entries lab={lab} folders={folders} path={path} label={words.list} />
      {naming && (
        <Dialog title={words.create} onClose={() => setNaming(false)}>
          <form class="form" onSubmit={submitting((field) => create(field("name")))}>
            <label class="field">
              <span>{gettext("Name")}</span>
              <input name="name" placeholder="job.sh" required autocomplete="off" autofocus />
            </label>
            <button type="submit" class="button primary">
              {gettext("Open")}
            </button>
          </form>
        </Dialog>
      )}
    </div>
  );
}

export function FileTree({ lab }: { lab: Lab }) {
  const { session } = lab;
  const { home, laptop, files, filesTruncated } = session.panels;
  const folders = useMemo(() => byFolder(files.value.values()), [files.value]);
  return (
    <div class="file-tree area down">
      <div class="scroller">
        {laptop.value && (
          <Home
            lab={lab}
            path={laptop.value}
            folders={folders}
            words={{
              title: gettext("Laptop"),
              list: gettext("On the laptop"),
              create: gettext("New file on the laptop"),
              upload: gettext("Upload to the laptop"),
            }}
          />
        )}
        <Home
          lab={lab}
          path={home.value}
          folders={folders}
          words={{
            title: laptop.value ? gettext("Cluster") : gettext("Home"),
            list: gettext("Files"),
            create: gettext("New file"),
            upload: gettext("Upload files"),
          }}
        >
          <IconButton
            icon="download"
            label={gettext("Download the home folder")}
            onClick={() => download(session, session.config.files, "home.zip")}
          />
        </Home>
      </div>
      {filesTruncated.value && (
        <p class="footnote">{gettext("There are more files than this. ls lists them all.")}</p>
      )}
    </div>
  );
}
