// Where in an editor's text an error is.
import type { Diagnostic } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";
import type { Problem } from "../api";

export interface Mark {
  message: string;
  /** From 1. */
  line: number;
  /** From 0. Without it the whole line is marked. */
  column?: number;
}

/** The place of a problem in `text`, if the SQL that failed is part of it. */
export function markInSql(text: string, { message, sql, offset }: Problem): Mark | undefined {
  const start = sql ? text.indexOf(sql) : -1;
  if (!sql || start < 0 || typeof offset !== "number" || offset < 0) return undefined;
  const before = text.slice(0, start) + new TextDecoder().decode(new TextEncoder().encode(sql).slice(0, offset));
  const lines = before.split("\n");
  return { message, line: lines.length, column: lines.at(-1)?.length };
}

export function diagnosticOf(state: EditorState, { message, line, column }: Mark): Diagnostic {
  const whole = state.doc.line(Math.min(Math.max(line, 1), state.doc.lines));
  const at = Math.min(whole.from + (column ?? 0), whole.to);
  const { from, to } = column === undefined ? whole : (state.wordAt(at) ?? { from: at, to: Math.min(at + 1, whole.to) });
  return { from, to, message, severity: "error" };
}
