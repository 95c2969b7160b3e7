import { type Diagnostic, linter } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { gettext } from "../i18n";
import type { Mark } from "../lab/wire";
import type { Lab } from "../page/lab";
import { Marked, Scroller } from "../ui/parts";
import type { Buffer } from "./buffer";
import { editorState } from "./code-editor";
import { isScript } from "./directives";
import { RequestForm } from "./request-form";

const LINT_DELAY_MS = 500;

/** Each tab keeps its cursor and its undo history while another is shown. */
const states = new WeakMap<Buffer, EditorState>();
const wiring = new Compartment();

function marksFromLab(
  { session }: Lab,
  buffer: Buffer,
  onMarks: (marks: Mark[]) => void,
): Extension {
  async function diagnose({ state: { doc } }: EditorView): Promise<Diagnostic[]> {
    const text = doc.toString();
    const reply =
      isScript(buffer.path, text) && text
        ? await session.ask({ type: "lint_script", text }).catch(() => undefined)
        : undefined;
    const marks = reply?.marks ?? [];
    onMarks(marks);
    return marks.map(({ line, severity, message }) => {
      const { from, to } = doc.line(Math.min(line, doc.lines));
      return { from, to, severity, message };
    });
  }
  return session.offers("lint") ? linter(diagnose, { delay: LINT_DELAY_MS }) : [];
}

export function Editor({ lab, buffer, withForm }: { lab: Lab; buffer: Buffer; withForm: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  const [view] = useState(
    () =>
      new EditorView({
        state: states.get(buffer) ?? editorState(buffer.path, buffer.text.value, wiring.of([])),
      }),
  );
  const [marks, setMarks] = useState<Mark[]>([]);
  const text = buffer.text.value;
  const editable = buffer.writable.value && lab.session.canAct.value;
  const { wantsFocus } = lab.workspace;

  useLayoutEffect(() => {
    host.current?.append(view.dom);
    return () => {
      states.set(buffer, view.state);
      view.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    function leave() {
      lab.focusTerminal();
      return true;
    }
    const extensions = [
      EditorState.readOnly.of(!editable),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) buffer.edit(state.doc.toString());
      }),
      keymap.of([{ key: "Escape", run: leave }]),
      marksFromLab(lab, buffer, setMarks),
    ];
    view.dispatch({ effects: wiring.reconfigure(extensions) });
  }, [editable]);

  useLayoutEffect(() => {
    const [shown, wanted] = [view.state.doc.toString(), buffer.text.value];
    if (shown === wanted) return;
    // Output that a job appends leaves the reader's place alone.
    const from = wanted.startsWith(shown) ? shown.length : 0;
    view.dispatch({ changes: { from, to: shown.length, insert: wanted.slice(from) } });
  }, [text]);

  useEffect(() => {
    if (!wantsFocus.value) return;
    view.focus();
    wantsFocus.value = false;
  }, [wantsFocus.value]);

  return (
    <div class="editor area">
      <div class="area down">
        <div class="editor-host" ref={host} dir="ltr" />
        <div class="marks" aria-live="polite">
          {marks.length > 0 && (
            <Scroller title={gettext("What sbatch would misread")}>
              {marks.map(({ line, severity, message }) => (
                <p key={`${line} ${message}`} class={`alert ${severity}`}>
                  <strong>{gettext("Line %(line)s:", { line })}</strong> <Marked text={message} />
                </p>
              ))}
            </Scroller>
          )}
        </div>
      </div>
      {withForm && <RequestForm script={text} onEdit={(changes) => view.dispatch({ changes })} />}
    </div>
  );
}
