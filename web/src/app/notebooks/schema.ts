// What the API says of notebooks: engine/server/api/notebook.json.
import type { Problem, Rows } from "../api";
import type { Kind } from "./blocks";

export interface NotebookList {
  notebooks: { path: string; title: string; n_tiles: number; n_cells?: number; is_broken?: boolean }[];
  has_more: boolean;
}

export interface Place {
  line: number;
  last_line: number;
}

export interface Notebook {
  version: string;
  blocks: (Place & { kind: Kind; text: string; name?: string; options?: Record<string, string>; html?: string })[];
  /** In place of blocks, if it does not parse. */
  text?: string;
  fault?: Problem;
}

export interface Result {
  at: string;
  is_outdated: boolean;
  coverage: number;
  summary: string;
  table?: Rows;
  chart?: { title?: unknown; data?: { values?: unknown[] } };
  value?: unknown;
  printed?: string;
}

export interface Snapshot {
  name: string;
  state: "saved" | "not run" | "no access";
  is_wide: boolean;
  result?: Result;
}

export interface Failure {
  /** The one at fault, and the line in it. */
  cell: string;
  line: number | null;
  error: Problem;
}

export interface Runs {
  cells: { name: string; result?: Result; failure?: Failure }[];
  notices: string[];
}

export interface Columns {
  cells: { name: string; columns: string[]; types: string[] }[];
}
