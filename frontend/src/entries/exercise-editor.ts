import { EditorView } from "@codemirror/view";
import { editorState } from "../files/code-editor";

for (const field of document.querySelectorAll<HTMLTextAreaElement>("textarea[data-code]")) {
  const copyBack = EditorView.updateListener.of(({ docChanged, state }) => {
    if (!docChanged) return;
    field.value = state.doc.toString();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
  const frame = Object.assign(document.createElement("div"), { className: "code-field" });
  field.after(frame);
  field.hidden = true;
  new EditorView({
    parent: frame,
    state: editorState(field.dataset.code ?? "", field.value, copyBack),
  });
}
