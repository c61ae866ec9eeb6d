import "./query.css";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { api, download } from "../api";
import { Editor, type EditorHandle } from "../editor/Editor";
import { markInSql } from "../editor/marks";
import { useAction } from "../hooks";
import { useSession } from "../session";
import { TablesPane } from "../tables/TablesPane";
import { type Table, quoteName, useCatalog } from "../tables/catalog";
import { Button, ErrorBox, Keys } from "../ui";
import { Outcome, type Query, type QueryResult } from "./Outcome";

const ROW_LIMIT = 1000;

/** It outlives a reload and a visit to another screen, but not the tab. One that the address brings is kept apart from the usual one. */
function useDraft(): [Query, (change: Partial<Query>) => void] {
  const [search] = useState(location.search);
  const key = `roux.query.${useSession().user}${search}`;
  const [draft, setDraft] = useState(() => ({ sql: "", ...Object.fromEntries(new URLSearchParams(search)), ...(JSON.parse(sessionStorage.getItem(key) ?? "{}") as Partial<Query>) }));
  useEffect(() => sessionStorage.setItem(key, JSON.stringify(draft)), [draft]);
  return [draft, (change) => setDraft((old) => ({ ...old, ...change }))];
}

export function QueryScreen() {
  const catalog = useCatalog();
  const [draft, edit] = useDraft();
  const [showsTables, setShowsTables] = useState(() => matchMedia("(min-width: 44rem)").matches);
  const [asked, setAsked] = useState<Query>(draft);
  const editor = useRef<EditorHandle>(null);
  const query = useAction<QueryResult>();
  const saving = useAction();

  const databases = catalog.data?.connections.filter(({ runs_sql }) => runs_sql).map(({ name }) => name) ?? [];
  const connection = databases.find((name) => name === draft.connection) ?? databases.find((name) => name === "default") ?? databases[0] ?? draft.connection;
  const relations = useMemo(
    () => catalog.data?.tables.filter((table) => table.kind === "dataset" || table.connection === connection),
    [catalog.data, connection],
  );
  const mark = query.error && markInSql(draft.sql, query.error);

  function run(): void {
    const sql = editor.current?.selection().trim() || editor.current?.text().trim();
    if (!sql) return;
    setAsked({ sql, connection });
    saving.cancel();
    query.run(async (signal) => {
      const result = await api.post<QueryResult>("query", { sql, connection, limit: ROW_LIMIT }, signal);
      if (result.columns.length === 0) catalog.reload(); // it may have made or dropped a table
      return result;
    });
  }

  /** A dataset takes a query to its own connection; any other table needs that to be chosen. */
  function insert(text: string, table: Table): void {
    if (table.kind !== "dataset") edit({ connection: table.connection });
    const isFirstTable = text === table.sql && !draft.sql.trim();
    editor.current?.insert(isFirstTable ? `SELECT ${table.columns.map(({ name }) => quoteName(name)).join(", ")}\nFROM ${text}` : text);
  }

  return (
    <div class="query">
      {showsTables && <TablesPane catalog={catalog} onInsert={insert} />}
      <div class="query-main">
        <h1 class="visually-hidden">Query</h1>
        <div class="toolbar">
          <Button kind="quiet" icon="pane" label="Tables" pressed={showsTables} onClick={() => setShowsTables(!showsTables)} />
          <Button kind={query.running ? undefined : "primary"} icon={query.running ? "stop" : "play"} onClick={query.running ? query.cancel : run}>
            {query.running ? "Cancel" : "Run"}
          </Button>
          <span class="query-keys muted"><Keys keys="Mod Enter" /></span>
          <span class="spacer" />
          {databases.length > 1 && (
            <select aria-label="Connection" title="Where SQL runs if no dataset in it decides" value={connection} onChange={(event) => edit({ connection: event.currentTarget.value })}>
              {databases.map((name) => <option key={name}>{name}</option>)}
            </select>
          )}
          <Button kind="quiet" icon="format" onClick={() => editor.current?.format()}>Format</Button>
        </div>
        <div class="query-editor">
          <Editor language="sql" label="SQL" placeholder="SELECT …" autoFocus handle={editor} value={draft.sql} relations={relations} error={mark} onChange={(sql) => edit({ sql })} onRun={run} />
        </div>
        <ErrorBox error={saving.error} />
        <Outcome query={query} line={mark?.line}>
          <Button small icon="download" title="Run it again, and save all of its rows" busy={saving.running} onClick={() => saving.run((signal) => download("query.csv", "query.csv", asked, signal))}>CSV</Button>
        </Outcome>
      </div>
    </div>
  );
}
