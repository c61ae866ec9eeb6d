// All that the explorer shows follows from a question, which lives in the address.
import { type Span, isoTime, parseLength, parseTime } from "./time";

export const VIEWS = { series: "Time series", table: "Table", distribution: "Distribution", heat: "Heat map", samples: "Samples" };
export const TESTS = ["=", "!=", ">=", ">", "<=", "<", "has", "lacks", "contains", "matches"] as const;
export const AGGREGATES = ["count", "sum", "avg", "min", "max", "p50", "p75", "p90", "p95", "p99", "p99.9", "distinct"] as const;

export type View = keyof typeof VIEWS;
export type Test = (typeof TESTS)[number];
export type Aggregate = (typeof AGGREGATES)[number];

/** The value is a token: see values.ts. */
export type Filter = [field: string, test: Test, value: string];

export interface Metric {
  aggregate: Aggregate;
  /** Empty for a count. */
  field: string;
}

/** Of a chart: a time, a range of the values of the question's `field`, or both. */
export interface Region {
  during?: Span;
  between?: Span;
}

export interface Question {
  table?: string;
  connection?: string;
  /** A length such as "1h" ends now. */
  range: string | Span;
  filters: Filter[];
  groups: string[];
  metrics: Metric[];
  view: View;
  /** Whose values a distribution or heat map shows. */
  field?: string;
  /** "previous", or how much earlier. */
  compare?: string;
  refresh?: string;
  region?: Region;
}

export type Change = (change: Partial<Question>) => void;

export const metricText = ({ aggregate, field }: Metric) => (field ? `${aggregate}(${field})` : aggregate);

const orNothing = <T>(value: T, isGood: boolean) => (isGood ? value : undefined);
const readLength = (text: string) => orNothing(text, parseLength(text) > 0);

function readSpan(text: string, readEnd: (end: string) => number): Span | undefined {
  const [from = NaN, to = NaN, ...more] = text.split("~").map(readEnd);
  return orNothing({ from, to }, from < to && Number.isFinite(to - from) && more.length === 0);
}

function readFilter(text: string): Filter | undefined {
  try {
    const parts: unknown = JSON.parse(text);
    const isTriple = Array.isArray(parts) && parts.length === 3 && parts.every((part) => typeof part === "string");
    return orNothing(parts as Filter, isTriple && TESTS.some((test) => test === parts[1]));
  } catch {
    return undefined;
  }
}

function readMetric(text: string): Metric | undefined {
  const [, name, field = ""] = /^([^(]+)(?:\((.+)\))?$/s.exec(text) ?? [];
  const aggregate = AGGREGATES.find((each) => each === name);
  return aggregate && orNothing({ aggregate, field }, (aggregate === "count") === (field === ""));
}

/** `faults` are the parts that could not be read. */
export function readQuestion(params: URLSearchParams): { question: Question; faults: string[] } {
  const faults: string[] = [];
  function all<T>(name: string, read: (text: string) => T | undefined): T[] {
    return [...new Set(params.getAll(name))].flatMap((text) => {
      const value = read(text);
      if (value === undefined) faults.push(`${name}=${text}`);
      return value === undefined ? [] : [value];
    });
  }
  const metrics = all("metric", readMetric);
  const [during] = all("during", (text) => readSpan(text, parseTime));
  const [between] = all("between", (text) => readSpan(text, Number));
  const question: Question = {
    table: params.get("table") ?? undefined,
    connection: params.get("connection") ?? undefined,
    range: all("range", (text) => readLength(text) ?? readSpan(text, parseTime))[0] ?? "1h",
    filters: all("filter", readFilter),
    groups: all("group", String),
    metrics: metrics.length > 0 ? metrics : [{ aggregate: "count", field: "" }],
    view: all("view", (text) => orNothing(text as View, Object.keys(VIEWS).includes(text)))[0] ?? "series",
    field: params.get("field") ?? undefined,
    compare: all("compare", (text) => (text === "previous" ? text : readLength(text)))[0],
    refresh: all("refresh", readLength)[0],
    region: during ?? between ? { during, between } : undefined,
  };
  return { question, faults };
}

export function addressOf({ table, connection, range, filters, groups, metrics, view, field, compare, refresh, region }: Question): string {
  const times = (span?: Span) => span && `${isoTime(span.from)}~${isoTime(span.to)}`;
  const parts = {
    table,
    connection,
    range: typeof range === "string" ? range : times(range),
    filter: filters.map((filter) => JSON.stringify(filter)),
    group: groups,
    metric: metrics.map(metricText),
    view,
    field,
    compare,
    refresh,
    during: times(region?.during),
    between: region?.between && `${region.between.from}~${region.between.to}`,
  };
  const encode = (text: string) => encodeURIComponent(text).replaceAll("%3A", ":");
  return `/explore?${Object.entries(parts).flatMap(([name, texts]) => [texts ?? []].flat().map((text) => `${name}=${encode(text)}`)).join("&")}`;
}

export const lengthOf = ({ range }: Question) => (typeof range === "string" ? parseLength(range) : range.to - range.from);

export function spanOf(question: Question, now: number): Span {
  return typeof question.range === "string" ? { from: now - lengthOf(question), to: now } : question.range;
}

/** How much earlier the period to compare with is; 0 if there is none. */
export function shiftOf(question: Question): number {
  if (question.compare === undefined) return 0;
  return question.compare === "previous" ? lengthOf(question) : parseLength(question.compare);
}

/** `tokens` are the values of one of its groups. */
export function drilledInto(question: Question, tokens: string[]): Partial<Question> {
  return { filters: [...question.filters, ...question.groups.map((field, i): Filter => [field, "=", tokens[i] ?? "NULL"])], groups: [] };
}
