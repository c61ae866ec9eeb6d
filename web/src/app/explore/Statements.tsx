// The SQL of an answer, and the ways to take it elsewhere.
import { useState } from "preact/hooks";
import { api } from "../api";
import { useAction, useGet } from "../hooks";
import type { Notebook, NotebookList } from "../notebooks/schema";
import { encodePath, navigate } from "../router";
import { useCan } from "../session";
import { Button, ErrorBox } from "../ui";
import type { EventTable } from "./schema";

interface Props {
  table: EventTable;
  statements: string[];
}

function unused(name: (suffix: string) => string, taken: (string | undefined)[]): string {
  let free = name("");
  for (let n = 2; taken.includes(free); n++) free = name(`_${n}`);
  return free;
}

async function createNotebook(table: EventTable): Promise<string> {
  const { notebooks } = await api.get<NotebookList>("notebooks");
  const path = unused((suffix) => `exploration${suffix}.md`, notebooks.map((notebook) => notebook.path));
  await api.post("notebooks", { path, title: `Exploring ${table.name}` });
  return path;
}

async function appendCells(path: string, { table, statements }: Props): Promise<void> {
  const { version, blocks, fault } = await api.get<Notebook>("notebook", { path });
  if (fault) throw new Error(`${path} needs mending first: ${fault.message}`);
  const all: Partial<Notebook["blocks"][number]>[] = blocks.map((block) => ({ ...block, html: undefined }));
  for (const text of statements) {
    const name = unused((suffix) => `explored${suffix}`, all.map((block) => block.name));
    all.push({ kind: "sql", name, options: { connection: table.connection }, text });
  }
  await api.put("notebook", { path, version, blocks: all });
}

export function Statements({ table, statements }: Props) {
  const mayEdit = useCan("edit");
  const notebooks = useGet<NotebookList>(mayEdit ? "notebooks" : null).data?.notebooks ?? [];
  const [chosen, setChosen] = useState("");
  const adding = useAction();
  const add = () => adding.run(async () => {
    const path = chosen || (await createNotebook(table));
    await appendCells(path, { table, statements });
    navigate(`/notebooks/${encodePath(path)}`);
  });

  return (
    <section class="card explore-sql" aria-label="SQL">
      <header class="toolbar">
        <h2>SQL</h2>
        <span class="spacer" />
        <a class="button small" href={`/query?${new URLSearchParams({ sql: statements[0] ?? "", connection: table.connection }).toString()}`}>Open in Query</a>
        {mayEdit && (
          <>
            <Button small icon="plus" busy={adding.running} onClick={add}>Add to notebook</Button>
            <select aria-label="Notebook" value={chosen} onChange={(event) => setChosen(event.currentTarget.value)}>
              <option value="">New notebook</option>
              {notebooks.map(({ path }) => <option key={path} value={path}>{path}</option>)}
            </select>
          </>
        )}
      </header>
      <ErrorBox error={adding.error} />
      <pre tabIndex={0}>{statements.join(";\n\n")}</pre>
    </section>
  );
}
