import { defaultKeymap, history, historyKeymap, insertTab } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { python } from "@codemirror/legacy-modes/mode/python";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { gettext } from "../i18n";
import { styleNonce } from "../nonce";
import { isScript } from "./directives";

const batchScript: typeof shell = {
  ...shell,
  token: (stream, state) =>
    stream.sol() && stream.match(/#SBATCH\s.*/)
      ? "processingInstruction"
      : shell.token(stream, state),
};

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  {
    tag: [tags.processingInstruction, tags.keyword, tags.atom],
    color: "var(--accent)",
    fontWeight: "600",
  },
  { tag: tags.string, color: "var(--success)" },
  { tag: [tags.number, tags.definition(tags.variableName)], color: "var(--warning)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "0.84rem", background: "var(--surface)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.55" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--muted)" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--sunken)" },
  ".cm-specialChar": { color: "var(--danger)" },
  ".cm-tooltip, .cm-panels": {
    border: "1px solid var(--line)",
    background: "var(--surface)",
    color: "var(--text)",
    fontFamily: "var(--font)",
  },
  ".cm-button, .cm-textfield": {
    minHeight: "1.6rem",
    background: "var(--sunken)",
    fontSize: "0.8rem",
  },
});

function language(path: string, text: string): Extension {
  // A recipe must start with a tab. CodeMirror lets Tab move the focus again after Escape.
  if (/(^|\/)(GNU)?makefile$|\.mk$/i.test(path)) return keymap.of([{ key: "Tab", run: insertTab }]);
  if (path.endsWith(".py")) return StreamLanguage.define(python);
  if (/\.ya?ml$/.test(path)) return StreamLanguage.define(yaml);
  return !text || isScript(path, text) ? StreamLanguage.define(batchScript) : [];
}

/** What every editor on the site has. Tab moves the focus, except in a makefile. */
export function editorState(path: string, text: string, extensions: Extension): EditorState {
  return EditorState.create({
    doc: text,
    extensions: [
      extensions,
      EditorView.cspNonce.of(styleNonce()),
      EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" }),
      // A file's Windows line ends stay in sight, since sbatch refuses them; a paste adds none.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
      EditorState.phrases.of({
        Find: gettext("Find"),
        Replace: gettext("Replace"),
        next: gettext("next"),
        previous: gettext("previous"),
        all: gettext("all"),
        "match case": gettext("match case"),
        regexp: gettext("regexp"),
        "by word": gettext("by word"),
        replace: gettext("replace"),
        "replace all": gettext("replace all"),
        close: gettext("Close"),
      }),
      EditorView.lineWrapping,
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightActiveLine(),
      highlightSpecialChars(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      language(path, text),
      syntaxHighlighting(colours),
      theme,
    ],
  });
}
