import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { json } from "@codemirror/lang-json";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { PostgreSQL, SQLDialect, keywordCompletionSource, schemaCompletionSource } from "@codemirror/lang-sql";
import { StreamLanguage, syntaxTree } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import type { Extension } from "@codemirror/state";
import { quoteName } from "../tables/catalog";

export type Language = "sql" | "lua" | "json" | "markdown" | "text";

/** Something to select from: a table, or a notebook's cell. */
export interface Relation {
  name: string;
  kind?: string;
  columns?: { name: string; type?: string }[];
}

// Fewer words than any real dialect has, so that a column called "year" or "name" looks like one.
const KEYWORDS =
  "all and as asc between by case cast create cross delete desc distinct drop else end except exists explain filter " +
  "following from full group having in inner insert intersect into is join left like limit not nulls offset on or order " +
  "outer over partition preceding recursive right select set table then unbounded union update using values view when where window with";
const FUNCTIONS = "abs avg coalesce count dense_rank lag lead length lower max min nullif rank replace round row_number substr sum trim upper";
const dialect = SQLDialect.define({ ...PostgreSQL.spec, keywords: KEYWORDS, builtin: FUNCTIONS, types: "" });
const luaLanguage = StreamLanguage.define(lua);

function columnsOf({ columns = [] }: Relation): Completion[] {
  return columns.map(({ name, type }) => ({ label: name, apply: quoteName(name), detail: type, type: "property", boost: 2 }));
}

/** Offers the columns of each relation that the text names, with no need for "table." before. */
function mentionedColumns(relations: Relation[]) {
  return (context: CompletionContext): CompletionResult | null => {
    const word = context.matchBefore(/[\w.]*/);
    if (!word || word.text.includes(".") || (!word.text && !context.explicit)) return null;
    if (/String|Comment|Quoted/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
    const text = context.state.doc.toString().toLowerCase();
    const mentioned = relations.filter(({ name }) => text.includes(name.toLowerCase()));
    return { from: word.from, options: mentioned.flatMap(columnsOf), validFor: /^\w*$/ };
  };
}

function sqlSupport(relations: Relation[]): Extension {
  const entry = (relation: Relation) => {
    const label = relation.name.replace(/^.*\./, "");
    return { self: { label, apply: quoteName(label), detail: relation.kind, type: "class", boost: 1 }, children: columnsOf(relation) };
  };
  const schema = Object.fromEntries(relations.map((relation) => [relation.name, entry(relation)]));
  const sources = [schemaCompletionSource({ dialect, schema }), mentionedColumns(relations), keywordCompletionSource(dialect, true)];
  return [dialect.language, sources.map((autocomplete) => dialect.language.data.of({ autocomplete }))];
}

export function languageSupport(language: Language, relations: Relation[]): Extension {
  switch (language) {
    case "sql": return sqlSupport(relations);
    case "lua": return luaLanguage;
    case "json": return json();
    case "markdown": return markdownLanguage;
    case "text": return [];
  }
}
