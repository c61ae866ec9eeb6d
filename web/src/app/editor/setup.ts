// What every editor has, whatever its language.
import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, insertBracket } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { HighlightStyle, bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.propertyName, tags.link], color: "var(--keyword)" },
  { tag: [tags.string, tags.monospace], color: "var(--string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.standard(tags.name)], color: "var(--accent)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.heading, tags.strong], fontWeight: "bold" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

export const viewing: Extension = [
  EditorView.cspNonce.of(document.querySelector<HTMLElement>("link[nonce]")?.nonce ?? ""),
  EditorView.lineWrapping,
  highlightSpecialChars(),
  syntaxHighlighting(colours),
  keymap.of(searchKeymap),
];

/** Left to itself, Chromium would keep the old text's colour in a style attribute, which the page's policy forbids. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(insertBracket(view.state, data) ?? view.state.update(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true }));
  return true;
}

// CodeMirror lets Tab move the focus if it follows Escape.
export const editing: Extension = [
  history(),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ icons: false }),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, { key: "Tab", run: acceptCompletion }, indentWithTab]),
];
