// What the API says of event tables: engine/server/api/explore.json.
import type { Problem } from "../api";

export type FieldType = "boolean" | "integer" | "double" | "timestamptz" | "text" | "list";

export interface Field {
  name: string;
  types: FieldType[];
}

export interface EventTable {
  name: string;
  connection: string;
  sql: string;
  is_sampled: boolean;
  fields: Field[];
}

export interface EventTables {
  stores: { name: string; error?: Problem }[];
  tables: EventTable[];
}

/** One that the table lacks has no types. */
export const fieldOf = (table: EventTable, name: string): Field => table.fields.find((field) => field.name === name) ?? { name, types: [] };

export const holdsNumbers = ({ types }: Field) => types.includes("integer") || types.includes("double");

/** The fields that describe an event, rather than place and weight it. */
export const ownFields = (table: EventTable) => table.fields.filter(({ name }) => name !== "time" && name !== "sample_rate");
