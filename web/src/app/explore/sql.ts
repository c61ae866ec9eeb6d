// The only code that writes a question's names and values into SQL.
import { type Filter, type Metric, type Question, type Region, lengthOf, metricText } from "./question";
import { type EventTable, type Field, fieldOf } from "./schema";
import { type Span, lengthText, timeText } from "./time";
import { isMixed, readToken } from "./values";

export const nameSql = (name: string) => (name === "time" ? name : `"${name.replaceAll('"', '""')}"`);
export const intervalSql = (ms: number) => `INTERVAL '${lengthText(ms)}'`;

/** It keeps to one line, and holds nothing that a notebook would take for its <DATEID>. */
export function textSql(text: string): string {
  const pieces = text
    .replaceAll("'", "''")
    .replace(/<(?=dateid)/gi, "<' || '")
    .replace(/\p{Cc}/gu, (control) => `' || char(${control.charCodeAt(0)}) || '`);
  return pieces === text.replaceAll("'", "''") ? `'${pieces}'` : `('${pieces}')`;
}

export function filterSql(table: EventTable, [name, test, token]: Filter): string {
  const { type, text } = readToken(token, fieldOf(table, name));
  const field = nameSql(name);
  const subject = type === "list" ? `CAST(${field} AS text)` : field;
  const value = type === "text" || type === "list" ? textSql(text) : text;
  if (test === "contains") return `instr(lower(${field}), lower(${textSql(text)})) > 0`;
  if (test === "matches") return `${field} REGEXP ${textSql(text)}`;
  if (test === "has" || test === "lacks") return `${test === "has" ? "any" : "none"}(${field}, ${value})`;
  if (test === "!=") return `${subject} IS NOT ${value}`;
  return `${subject} ${test === "=" && type === "null" ? "IS" : test} ${value}`;
}

const spanSql = ({ from, to }: Span) => `time >= TIMESTAMP '${timeText(from)}' AND time < TIMESTAMP '${timeText(to)}'`;

/** The question's range, or the one that is `shift` earlier. A relative one stays so. */
export function rangeSql(question: Question, shift = 0): string {
  const { range } = question;
  if (typeof range !== "string") return spanSql({ from: range.from - shift, to: range.to - shift });
  return `time >= now() - ${intervalSql(lengthOf(question) + shift)} AND time < now()${shift ? ` - ${intervalSql(shift)}` : ""}`;
}

/** That range and, with a shift, the earlier one as well. */
export function bothRangesSql(question: Question, shift: number): string {
  return shift ? `(${rangeSql(question)}\n    OR ${rangeSql(question, shift)})` : rangeSql(question);
}

export function conditionSql(table: EventTable, question: Question, conditions: string[]): string {
  return [...conditions, ...question.filters.map((filter) => filterSql(table, filter))].join("\n  AND ");
}

export function regionSql({ during, between }: Region, field: string): string {
  const values = between && `${nameSql(field)} >= ${between.from} AND ${nameSql(field)} < ${between.to}`;
  return [during && spanSql(during), values].filter(Boolean).join(" AND ");
}

/** Keeps the events in which the field is a number. Texts and lists sort after any number. */
export function isNumberSql(field: Field): string {
  return isMixed(field) ? `${nameSql(field.name)} < ''` : `${nameSql(field.name)} IS NOT NULL`;
}

function aggregateSql({ aggregate, field }: Metric): string {
  if (aggregate === "count") return "count(*)";
  if (aggregate === "distinct") return `count(DISTINCT ${nameSql(field)})`;
  if (aggregate.startsWith("p")) return `percentile(${nameSql(field)}, 0.${aggregate.replace(/\D/g, "")})`;
  return `${aggregate}(${nameSql(field)})`;
}

/** A column. min() and max() pass over what is no number, as the others do by themselves. */
export function metricSql(table: EventTable, metric: Metric, only?: string, suffix = ""): string {
  const field = fieldOf(table, metric.field);
  const needsNumbers = isMixed(field) && (metric.aggregate === "min" || metric.aggregate === "max");
  const filter = [only, needsNumbers && isNumberSql(field)].filter(Boolean).join(" AND ");
  return `${aggregateSql(metric)}${filter && ` FILTER (WHERE ${filter})`} AS ${nameSql(metricText(metric) + suffix)}`;
}

export interface Select {
  /** The columns to group by, which come first. */
  keys?: string[];
  columns: string[];
  /** Besides the question's filters. */
  where: string[];
  order?: string;
  limit?: number;
}

export function selectSql(table: EventTable, question: Question, { keys = [], columns, where, order, limit }: Select): string {
  const all = [...keys, ...columns];
  const condition = conditionSql(table, question, where);
  const clauses = [
    `SELECT ${all.join(all.join().length > 70 && !all.every((column) => /^(time|"[^"]*")$/.test(column)) ? ",\n  " : ", ")}`,
    `FROM ${table.sql}`,
    condition && `WHERE ${condition}`,
    keys.length > 0 && `GROUP BY ${keys.map((_, i) => i + 1).join(", ")}`,
    order && `ORDER BY ${order}`,
    limit && `LIMIT ${limit}`,
  ];
  return clauses.filter(Boolean).join("\n");
}
