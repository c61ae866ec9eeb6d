import "./editor.css";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { Ref } from "preact";
import { useImperativeHandle, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useLatest } from "../hooks";
import { formatSql } from "./format";
import { type Language, type Relation, languageSupport } from "./languages";
import { type Mark, diagnosticOf } from "./marks";
import { editing, viewing } from "./setup";

export interface EditorHandle {
  focus(): void;
  /** In place of the selection. */
  insert(text: string): void;
  format(): void;
  text(): string;
  selection(): string;
}

interface Props {
  value: string;
  language: Language;
  label: string;
  onChange?: (value: string) => void;
  /** On Ctrl-Enter. */
  onRun?: () => void;
  /** Further keys, such as { "Shift-Enter": runAndGoOn }. Which there are must not change. */
  keys?: Record<string, () => void>;
  /** For completion. Keep it the same array between renders. */
  relations?: Relation[];
  error?: Mark;
  readOnly?: boolean;
  placeholder?: string;
  autoFocus?: boolean;
  handle?: Ref<EditorHandle>;
}

const fromProps = Annotation.define<boolean>();
const settings = new Compartment();

function replaceText(view: EditorView, text: string, isFromProps: boolean): void {
  if (view.state.toText(text).eq(view.state.doc)) return;
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: fromProps.of(isFromProps) });
}

function format(view: EditorView, { language, readOnly }: Props): void {
  if (language === "sql" && !readOnly) replaceText(view, formatSql(view.state.doc.toString()), false);
}

function createView(props: { readonly current: Props }): EditorView {
  const bind = (key: string, act: (view: EditorView) => void) => ({ key, run: (view: EditorView) => (act(view), true) });
  return new EditorView({
    doc: props.current.value,
    extensions: [
      keymap.of([
        ...Object.keys(props.current.keys ?? {}).map((key) => bind(key, () => props.current.keys?.[key]?.())),
        bind("Mod-Enter", () => props.current.onRun?.()),
        bind("Mod-Shift-f", (view) => format(view, props.current)),
      ]),
      viewing,
      settings.of([]),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((change) => change.annotation(fromProps))) props.current.onChange?.(state.doc.toString());
      }),
    ],
  });
}

/** Grows with its text, up to `--editor-height`. */
export function Editor(props: Props) {
  const { value, language, label, relations, error, readOnly } = props;
  const latest = useLatest(props);
  const holder = useRef<HTMLDivElement>(null);
  const view = useMemo(() => createView(latest), []);

  useLayoutEffect(() => {
    holder.current?.append(view.dom);
    if (props.autoFocus) view.focus();
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const extensions = [
      languageSupport(language, relations ?? []),
      readOnly ? EditorState.readOnly.of(true) : editing,
      language === "markdown" ? [] : lineNumbers(),
      props.placeholder ? placeholder(props.placeholder) : [],
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    view.dispatch({ effects: settings.reconfigure(extensions) });
  }, [language, label, relations, readOnly, props.placeholder]);

  useLayoutEffect(() => replaceText(view, value, true), [value]);

  useLayoutEffect(() => {
    view.dispatch(setDiagnostics(view.state, error ? [diagnosticOf(view.state, error)] : []));
  }, [error?.message, error?.line, error?.column]);

  useImperativeHandle(props.handle ?? null, () => ({
    focus: () => view.focus(),
    format: () => format(view, latest.current),
    text: () => view.state.doc.toString(),
    selection: () => view.state.sliceDoc(view.state.selection.main.from, view.state.selection.main.to),
    insert(text) {
      view.dispatch(view.state.replaceSelection(text), { scrollIntoView: true });
      view.focus();
    },
  }), []);

  return <div class="editor" ref={holder} />;
}
