// What the user may read, for completion and the pane of tables.
import { type Loaded, useGet } from "../hooks";

export interface Table {
  name: string;
  connection: string;
  kind: "dataset" | "table" | "view";
  /** Its name as SQL on its connection must have it. */
  sql: string;
  columns: { name: string; type: string }[];
}

export interface Catalog {
  connections: { name: string; runs_sql: boolean; error?: string }[];
  tables: Table[];
}

export const useCatalog = (): Loaded<Catalog> => useGet<Catalog>("tables");

const RESERVED = /^(all|and|as|by|case|check|default|desc|end|from|group|in|index|is|join|limit|not|null|on|or|order|select|table|to|user|values|when|where)$/;

export function quoteName(name: string): string {
  return /^[a-z_][a-z0-9_]*$/.test(name) && !RESERVED.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}
