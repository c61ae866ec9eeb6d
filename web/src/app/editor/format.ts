import { formatDialect, postgresql, sqlite } from "sql-formatter";

/** What Roux fills in: :name, <DATEID-7> and <LATEST_DS:orders>. */
const PLACEHOLDERS = [{ regex: String.raw`<[A-Z][A-Z_]*(?:[-+:][^<>\s]+)?>` }, { regex: String.raw`:[A-Za-z_]\w*` }];

const withoutSpace = (text: string) => text.replace(/\s+/g, "");

/** Changes only white space. SQL that cannot be read is left as it is. */
export function formatSql(sql: string): string {
  for (const dialect of [postgresql, sqlite]) {
    try {
      const formatted = formatDialect(sql, { dialect, paramTypes: { custom: PLACEHOLDERS } });
      if (withoutSpace(formatted) === withoutSpace(sql)) return formatted;
    } catch {
      // The next dialect may know it.
    }
  }
  return sql;
}
