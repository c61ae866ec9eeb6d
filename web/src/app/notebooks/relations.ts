// What a cell can read, for completion and the chart form: the other cells, and the flow's tables.
import { useEffect, useMemo } from "preact/hooks";
import type { Relation } from "../editor/languages";
import { useGet } from "../hooks";
import type { Catalog } from "../tables/catalog";
import { givesRows } from "./blocks";
import type { Desk } from "./desk";
import type { Columns } from "./schema";

/** The same array until one of them changes, since every editor is then set up anew. */
export function useRelations({ draft, runner, blocks }: Desk, catalog: Catalog | undefined): Relation[] {
  const saved = useGet<Columns>(draft.state.fault ? null : "notebook/columns", { path: draft.path });
  useEffect(saved.reload, [runner.state.round]);

  const savedColumns = new Map(saved.data?.cells.map((cell) => [cell.name, cell]));
  const cells = blocks.filter(givesRows).map(({ id, name }) => {
    const table = runner.state.outcomes.get(id)?.result?.table ?? savedColumns.get(name);
    const columns = table?.columns.map((column, i) => ({ name: column, type: table.types[i] }));
    return { name, kind: "cell", columns };
  });
  return useMemo(() => [...(catalog?.tables ?? []), ...cells], [catalog, JSON.stringify(cells)]);
}
