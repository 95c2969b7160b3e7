import { useEffect, useState } from "preact/hooks";
import { gettext } from "../i18n";
import type { Lab } from "../page/lab";
import { Icon, IconButton } from "../ui/icon";
import { controlLetter } from "../ui/keyboard";
import { Button, Empty, Loading, Problem, Toggle } from "../ui/parts";
import type { Buffer } from "./buffer";
import { baseName } from "./bytes";
import { isJobScript, isScript } from "./directives";
import { Editor } from "./editor";
import { downloadFile, upload } from "./transfer";
import { FileTree } from "./tree";

interface Props {
  lab: Lab;
  buffer: Buffer;
}

function EditorTab({ lab: { workspace }, buffer }: Props) {
  const name = (buffer.path.startsWith("laptop:") ? "laptop:" : "") + baseName(buffer.path);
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

/** The file was changed under unsaved text, or it is gone. */
function Conflict({ lab, buffer }: Props) {
  const theirs = buffer.conflict.value;
  if (!theirs) return null;
  const isGone = !theirs.version;
  return (
    <div class="alert warning banner conflict row" role="alert">
      {isGone ? (
        <p>{gettext("This file is gone: it was moved or deleted while it was open.")}</p>
      ) : (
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
            value={theirs.text}
          />
        </details>
      )}
      <div class="actions">
        <Button onClick={() => (isGone ? lab.finishEditing(buffer) : buffer.resolve("theirs"))}>
          {isGone ? gettext("Close without saving") : gettext("Load that version")}
        </Button>
        {lab.session.canAct.value && (
          <Button onClick={() => buffer.resolve("mine")}>
            {isGone ? gettext("Save it here again") : gettext("Overwrite it with mine")}
          </Button>
        )}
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
  const conflict = buffer.conflict.value;
  const error = buffer.saveError.value || buffer.readError.value;
  const [sourceWanted, setSourceWanted] = useState(false);
  const [broken, setBroken] = useState<string>();
  const drawable = buffer.picture.value === broken ? undefined : buffer.picture.value;
  const picture = sourceWanted || buffer.dirty.value ? undefined : drawable;
  const isText = !buffer.binary.value && !picture;
  const editable = base && session.canAct.value && buffer.writable.value && isText;
  const [formWanted, setFormWanted] = useState<boolean>();
  const withForm = Boolean(editable) && (formWanted ?? isJobScript(buffer.path, buffer.text.value));
  const saving = buffer.savesUnderWay.value > 0;
  const needsSaving = buffer.dirty.value || base?.version === "" || Boolean(conflict) || saving;
  const status = saving ? gettext("Saving…") : !needsSaving && !error && gettext("Saved");
  async function saveAndClose() {
    if (needsSaving && !(await buffer.save())) return;
    lab.finishEditing(buffer);
  }
  function saveOnShortcut(event: KeyboardEvent) {
    if (controlLetter(event, { orCommand: true }) !== "s") return;
    event.preventDefault();
    if (editable && needsSaving) void buffer.save();
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a shortcut for the Save button within
    <div class="area down" onKeyDown={saveOnShortcut}>
      <div class="toolbar editor-bar row spread">
        <ul class="plain" aria-label={gettext("Open files")}>
          {workspace.buffers.value.map((each) => (
            <EditorTab key={each.path} lab={lab} buffer={each} />
          ))}
        </ul>
        <div class="actions">
          <span class="muted" role="status">
            {base && !picture && (editable ? status : gettext("Read-only"))}
          </span>
          <IconButton
            icon="download"
            label={gettext("Download this file")}
            disabled={base?.version === "" || conflict?.version === ""}
            onClick={() => downloadFile(session, buffer.path)}
          />
          {drawable && !buffer.binary.value && !buffer.dirty.value && (
            <Toggle title={gettext("Source")} on={sourceWanted} onChange={setSourceWanted} />
          )}
          {editable && (
            <>
              {(withForm || isScript(buffer.path, buffer.text.value)) && (
                <Toggle title={gettext("Form")} on={withForm} onChange={setFormWanted} />
              )}
              <Button disabled={!needsSaving} onClick={() => buffer.save()}>
                {gettext("Save")}
              </Button>
              <Button look={needsSaving ? "primary" : ""} onClick={saveAndClose}>
                {gettext("Save and close")}
              </Button>
            </>
          )}
        </div>
      </div>
      <Conflict lab={lab} buffer={buffer} />
      {error && <Problem>{error}</Problem>}
      {picture ? (
        <div class="picture">
          <img src={picture} alt={baseName(buffer.path)} onError={() => setBroken(picture)} />
        </div>
      ) : buffer.binary.value ? (
        <Empty
          title={gettext("This is not a text file")}
          text={gettext("It cannot be edited here, but you can download it.")}
        />
      ) : base ? (
        <Editor lab={lab} buffer={buffer} withForm={withForm} />
      ) : (
        !error && <Loading />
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
    upload(session, folder ?? session.panels.home.value, [...event.dataTransfer.files]);
  }
  return (
    <div
      class={`files area${hovering ? " dropping" : ""}${buffer ? " editing" : ""}`}
      onDragOverCapture={drag}
      onDragLeaveCapture={drag}
      onDropCapture={drag}
    >
      <FileTree lab={lab} />
      {buffer ? (
        <OpenFile key={buffer.path} lab={lab} buffer={buffer} />
      ) : (
        <Empty
          title={gettext("No file is open")}
          text={gettext("Choose one from the list, or type edit and a name at the prompt.")}
        >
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
