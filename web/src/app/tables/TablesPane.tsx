// A side pane of the tables that the user may read.
import "./tables.css";
import { useRef, useState } from "preact/hooks";
import type { Rows } from "../api";
import { type Loaded, useGet, useKey } from "../hooks";
import { Await, Button, DataTable, Dialog, Empty, Icon } from "../ui";
import { type Catalog, type Table, quoteName } from "./catalog";

type Insert = (text: string, table: Table) => void;

function Sample({ table, onClose }: { table: Table; onClose: () => void }) {
  const sample = useGet<Rows>("sample", { connection: table.connection, table: table.name });
  return (
    <Dialog title={`Sample of ${table.name}`} onClose={onClose} wide>
      <Await loaded={sample}>{(rows) => <div class="card table-sample"><DataTable data={rows} /></div>}</Await>
    </Dialog>
  );
}

/** A table that the search finds only by its columns shows just those. */
function Entry({ table, search, onInsert }: { table: Table; search: string; onInsert: Insert }) {
  const [isOpen, setOpen] = useState(false);
  const [showsSample, setShowsSample] = useState(false);
  const isFound = table.name.toLowerCase().includes(search);
  const columns = isOpen ? table.columns : isFound ? [] : table.columns.filter(({ name }) => name.toLowerCase().includes(search));
  if (!isFound && columns.length === 0) return null;
  return (
    <li>
      <div class="table-row">
        <button type="button" aria-expanded={isOpen} title={`${table.name} (${table.kind})`} onClick={() => setOpen(!isOpen)}>
          <Icon name={isOpen ? "down" : "right"} /><span>{table.name}</span>
        </button>
        <Button kind="quiet" small icon="table" label={`Sample of ${table.name}`} onClick={() => setShowsSample(true)} />
        <Button kind="quiet" small icon="insert" label={`Insert ${table.name}`} onClick={() => onInsert(table.sql, table)} />
      </div>
      {columns.map(({ name, type }) => (
        <button key={name} type="button" class="table-column" title={`Insert ${name}`} onClick={() => onInsert(quoteName(name), table)}>
          <span>{name}</span><small>{type}</small>
        </button>
      ))}
      {showsSample && <Sample table={table} onClose={() => setShowsSample(false)} />}
    </li>
  );
}

function Connections({ catalog, search, onInsert }: { catalog: Catalog; search: string; onInsert: Insert }) {
  const matches = ({ name }: { name: string }) => name.toLowerCase().includes(search);
  const found = catalog.tables.filter((table) => matches(table) || table.columns.some(matches));
  const rank = ({ name, error }: Catalog["connections"][number]) => (error ? 2 : name === "default" ? 0 : 1);
  const sections = [...catalog.connections].sort((a, b) => rank(a) - rank(b)).flatMap(({ name, error }) => {
    const tables = found.filter(({ connection }) => connection === name);
    if (tables.length === 0 && (!error || search)) return [];
    return (
      <section key={name}>
        <h3 class="caption">{name.replace(/[()]/g, "")}</h3>
        {error && <p>{error}</p>}
        <ul>{tables.map((table) => <Entry key={table.name} table={table} search={search} onInsert={onInsert} />)}</ul>
      </section>
    );
  });
  if (sections.length > 0) return <>{sections}</>;
  return search ? <Empty title="Nothing has that name" /> : <Empty title="No tables">Datasets show here once they are built, if you may read them.</Empty>;
}

export function TablesPane({ catalog, onInsert }: { catalog: Loaded<Catalog>; onInsert: Insert }) {
  const [search, setSearch] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useKey("/", () => input.current?.focus());
  return (
    <aside class="tables-pane" aria-label="Tables">
      <header>
        <input ref={input} type="search" placeholder="Find a table or column" aria-label="Find a table or column" value={search} onInput={(event) => setSearch(event.currentTarget.value)} />
        <Button kind="quiet" icon="refresh" label="Reload the tables" onClick={catalog.reload} />
      </header>
      <div class="tables-list">
        <Await loaded={catalog}>{(data) => <Connections catalog={data} search={search.trim().toLowerCase()} onInsert={onInsert} />}</Await>
      </div>
    </aside>
  );
}
