// A token is a value as people type and read it: 500, web-1, NULL, or '500' for text that would
// be taken for something else. What it means depends on the types that its field has.
import type { Value } from "../api";
import { type Field, holdsNumbers } from "./schema";

export interface Literal {
  type: "null" | "bare" | "text" | "list";
  text: string;
}

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const QUOTED = /^'(?:[^']|'')*'$/;
/** Text that could not be seen, or told from its neighbours in a group's label. */
const UNCLEAR = /^$|^[\s('"]|\s$|, /;

export function itemsOf(text: string): string[] | undefined {
  try {
    const items: unknown = JSON.parse(text);
    return Array.isArray(items) && items.every((item) => typeof item === "string") ? items : undefined;
  } catch {
    return undefined;
  }
}

export function readToken(token: string, field: Field): Literal {
  if (token === "NULL") return { type: "null", text: token };
  if (QUOTED.test(token)) return { type: "text", text: token.slice(1, -1).replaceAll("''", "'") };
  if (NUMBER.test(token) && holdsNumbers(field)) return { type: "bare", text: token };
  if (/^(true|false)$/.test(token) && field.types.includes("boolean")) return { type: "bare", text: token };
  return { type: field.types.includes("list") && itemsOf(token) ? "list" : "text", text: token };
}

export function tokenOfText(text: string, field: Field): string {
  return readToken(text, field).type === "text" && !UNCLEAR.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
}

/** In an answer the values of such a field may all be text, so it is asked for its typeof() too. */
export const isMixed = ({ types }: Field) => types.length > 1 && types.some((type) => type !== "integer" && type !== "double");

/** `sqlType` is the value's typeof(), if its field is mixed. */
export function tokenOf(value: Value, field: Field, sqlType?: Value): string {
  if (typeof value !== "string" || (sqlType ?? "text") !== "text") return value === null ? "NULL" : String(value);
  return readToken(value, field).type === "list" ? value : tokenOfText(value, field);
}

/** Undefined for NULL, and for what is no number. */
export function numberOf(value: Value | undefined): number | undefined {
  const number = value === null || value === "" ? NaN : Number(value);
  return Number.isFinite(number) ? number : undefined;
}

export function formatNumber(number: number): string {
  return number.toLocaleString("en", Math.abs(number) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
}

/** "+12%" */
export function formatChange(now?: number, earlier?: number): string {
  if (now === undefined || earlier === undefined) return "";
  if (earlier === 0) return now === 0 ? "0%" : "from 0";
  return ((now - earlier) / Math.abs(earlier)).toLocaleString("en", { style: "percent", signDisplay: "exceptZero", maximumFractionDigits: 1 });
}
