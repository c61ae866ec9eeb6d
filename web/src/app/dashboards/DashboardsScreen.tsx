// The list of dashboards, or the one that the address names.
import { useGet } from "../hooks";
import { Shelf } from "../notebooks/Shelf";
import type { NotebookList } from "../notebooks/schema";
import { useTitle } from "../router";
import { useCan } from "../session";
import { Await, Empty, formatCount } from "../ui";
import { Dashboard } from "./Dashboard";

function Dashboards() {
  const list = useGet<NotebookList>("dashboards");
  const canEdit = useCan("edit");
  useTitle("Dashboards");
  return (
    <div class="page">
      <h1>Dashboards</h1>
      <Await loaded={list}>
        {(data) => data.notebooks.length > 0 ? <Shelf list={data} screen="/dashboards" marks={({ n_tiles }) => formatCount(n_tiles, "cell")} /> : (
          <Empty title="No dashboards yet">{canEdit && <>In a <a href="/notebooks">notebook</a>, turn on “Dashboard” for each cell to share.</>}</Empty>
        )}
      </Await>
    </div>
  );
}

export function DashboardsScreen({ rest }: { rest: string }) {
  return rest ? <Dashboard key={rest} path={rest} /> : <Dashboards />;
}
