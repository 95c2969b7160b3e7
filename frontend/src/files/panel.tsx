import { useEffect, useState } from "preact/hooks";
import { gettext } from "../i18n";
import type { Lab } from "../page/lab";
import { Icon, IconButton } from "../ui/icon";
import { Empty, Loading, Problem, Toggle } from "../ui/parts";
import type { Buffer } from "./buffer";
import { baseName } from "./bytes";
import { isJobScript, isScript } from "./directives";
import { Editor } from "./editor";
import { download, upload } from "./transfer";
import { FileTree } from "./tree";

interface Props {
  lab: Lab;
  buffer: Buffer;
}

function EditorTab({ lab: { workspace }, buffer }: Props) {
  const name = baseName(buffer.path);
  function close() {
    if (
      !buffer.dirty.value ||
      confirm(gettext("Discard your unsaved changes to %(name)s?", { name }))
    )
      workspace.close(buffer);
  }
  return (
    <li class={workspace.active.value === buffer ? "editor-tab active" : "editor-tab"}>
      <button
        type="button"
        aria-current={workspace.active.value === buffer}
        title={buffer.path}
        onClick={() => workspace.open(buffer.path)}
      >
        {name}
        {buffer.dirty.value && (
          <span role="img" aria-label={gettext("Unsaved")}>
            {" "}
            ●
          </span>
        )}
      </button>
      <IconButton icon="close" label={gettext("Close %(name)s", { name })} onClick={close} />
    </li>
  );
}

function Conflict({ buffer }: { buffer: Buffer }) {
  return (
    <div class="alert warning banner conflict" role="alert">
      <details>
        <summary>
          {gettext(
            "This file was changed by a job, a command or another tab. See what it holds now",
          )}
        </summary>
        <textarea
          class="mono"
          readOnly
          rows={5}
          aria-label={gettext("The changed file")}
          value={buffer.conflict.value?.text}
        />
      </details>
      <div class="actions">
        <button type="button" class="button small" onClick={() => buffer.resolve("theirs")}>
          {gettext("Load that version")}
        </button>
        <button type="button" class="button small" onClick={() => buffer.resolve("mine")}>
          {gettext("Overwrite it with mine")}
        </button>
      </div>
    </div>
  );
}

function OpenFile({ lab, buffer }: Props) {
  const { session, workspace } = lab;
  const listed = session.panels.files.value.get(buffer.path);
  // The tree reports changes under the home folder; elsewhere any step may have made one.
  const changed = listed?.kind === "file" ? listed.version : session.revision.value;
  useEffect(
    () => void buffer.refresh(),
    [changed, session.standing.value?.attempt, session.connection.status.value],
  );

  const base = buffer.base.value;
  const editable = session.canAct.value && buffer.writable.value && !buffer.binary.value;
  const [formWanted, setFormWanted] = useState<boolean>();
  const withForm = editable && (formWanted ?? isJobScript(buffer.path, buffer.text.value));
  const needsSaving = buffer.dirty.value || base?.version === "";
  async function saveAndClose() {
    if (needsSaving && !(await buffer.save())) return;
    lab.finishEditing(buffer);
  }
  function saveOnShortcut(event: KeyboardEvent) {
    if (event.key !== "s" || event.altKey || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (editable && needsSaving) void buffer.save();
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a shortcut for the Save button within
    <div class="panel-main" onKeyDown={saveOnShortcut}>
      <div class="toolbar editor-bar">
        <ul aria-label={gettext("Open files")}>
          {workspace.buffers.value.map((each) => (
            <EditorTab key={each.path} lab={lab} buffer={each} />
          ))}
        </ul>
        <div class="actions">
          <span class="muted" role="status">
            {base && (editable ? !needsSaving && gettext("Saved") : gettext("Read-only"))}
          </span>
          <IconButton
            icon="download"
            label={gettext("Download this file")}
            disabled={!base?.version}
            onClick={() => download(session, buffer.path)}
          />
          {editable && (
            <>
              {(withForm || isScript(buffer.path, buffer.text.value)) && (
                <Toggle title={gettext("Form")} on={withForm} onChange={setFormWanted} />
              )}
              <button
                type="button"
                class="button small"
                disabled={!needsSaving}
                onClick={() => buffer.save()}
              >
                {gettext("Save")}
              </button>
              <button
                type="button"
                class={needsSaving ? "button small primary" : "button small"}
                onClick={saveAndClose}
              >
                {gettext("Save and close")}
              </button>
            </>
          )}
        </div>
      </div>
      {buffer.conflict.value && <Conflict buffer={buffer} />}
      {buffer.problem.value && <Problem>{buffer.problem.value}</Problem>}
      {buffer.binary.value ? (
        <Empty title={gettext("This is not a text file")}>
          <p>{gettext("It cannot be edited here, but you can download it.")}</p>
        </Empty>
      ) : base ? (
        <Editor lab={lab} buffer={buffer} withForm={withForm} />
      ) : (
        !buffer.problem.value && <Loading />
      )}
    </div>
  );
}

export function FilesPanel({ lab }: { lab: Lab }) {
  const { session } = lab;
  const [hovering, setHovering] = useState(false);
  const buffer = lab.workspace.active.value;

  function drag(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files") || !session.canAct.value) return;
    event.preventDefault();
    event.stopPropagation(); // or the editor would insert the file's text
    setHovering(event.type === "dragover");
    if (event.type !== "drop") return;
    const folder = (event.target as Element).closest<HTMLElement>("[data-folder]")?.dataset.folder;
    void upload(session, folder ?? session.panels.home.value, [...event.dataTransfer.files]);
  }
  return (
    <div
      class={hovering ? "files dropping" : "files"}
      onDragOverCapture={drag}
      onDragLeaveCapture={drag}
      onDropCapture={drag}
    >
      <FileTree lab={lab} />
      {buffer ? (
        <OpenFile key={buffer.path} lab={lab} buffer={buffer} />
      ) : (
        <Empty title={gettext("No file is open")}>
          <p>{gettext("Choose one from the list, or type edit and a name at the prompt.")}</p>
          {session.canAct.value && (
            <p class="small">
              <Icon name="upload" /> {gettext("Drop files here to upload them.")}
            </p>
          )}
        </Empty>
      )}
    </div>
  );
}
