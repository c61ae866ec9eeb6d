// The queries that go into one answer.
import { type Value, api } from "../api";
import type { QueryResult } from "../query/Outcome";
import type { Question } from "./question";
import { type EventTable, fieldOf } from "./schema";
import { type Select, nameSql, selectSql } from "./sql";
import { isMixed, tokenOf } from "./values";

export interface Group {
  tokens: string[];
  values: Value[];
}

export class Inquiry {
  readonly results: QueryResult[] = [];
  /** The SQL whose rows are shown, as opposed to that which only prepares it. */
  readonly shown: string[] = [];

  constructor(readonly table: EventTable, readonly question: Question, readonly signal: AbortSignal) {}

  async now(): Promise<number> {
    return (await api.get<{ now_ms: number }>("explore/clock", {}, this.signal)).now_ms;
  }

  async post<T extends QueryResult>(path: string, params: object): Promise<T> {
    const result = await api.post<T>(path, { connection: this.table.connection, ...params }, this.signal);
    this.results.push(result);
    return result;
  }

  async select(select: Select, isShown = true): Promise<QueryResult> {
    const sql = selectSql(this.table, this.question, select);
    if (isShown) this.shown.push(sql);
    return this.post("query", { sql });
  }

  /** Groups by those fields, with the greatest of the first column first. */
  async groups(names: string[], select: Select, isShown = true): Promise<Group[]> {
    const fields = names.map((name) => fieldOf(this.table, name));
    const mixed = fields.filter(isMixed);
    const { rows } = await this.select({
      ...select,
      keys: names.map(nameSql),
      columns: [...select.columns, ...mixed.map(({ name }) => `typeof(${nameSql(name)})`)],
      order: names.length > 0 ? [`${names.length + 1} DESC`, ...names.map((_, i) => i + 1)].join(", ") : undefined,
    }, isShown);
    const end = names.length + select.columns.length;
    return rows.map((row) => ({
      tokens: fields.map((field, i) => tokenOf(row[i] ?? null, field, isMixed(field) ? row[end + mixed.indexOf(field)] : undefined)),
      values: row.slice(names.length, end),
    }));
  }
}
