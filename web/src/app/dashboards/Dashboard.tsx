// A notebook's chosen cells, from their snapshots.
import "./dashboards.css";
import { ApiError, api } from "../api";
import { useAction, useGet } from "../hooks";
import type { Runs, Snapshot } from "../notebooks/schema";
import { encodePath, useTitle } from "../router";
import { useSession } from "../session";
import { Await, Button, ErrorBox } from "../ui";
import { Tiles } from "./Tiles";

const RELOAD_MS = 60_000;

async function copyLink(): Promise<boolean> {
  if (!isSecureContext) throw new Error("a page without TLS may not copy; take the link from the address bar");
  await navigator.clipboard.writeText(location.origin + location.pathname);
  return true;
}

export function Dashboard({ path }: { path: string }) {
  const { role, can } = useSession();
  const dashboard = useGet<{ title: string; cells: Snapshot[] }>("dashboard", { path }, RELOAD_MS);
  const refreshing = useAction();
  const copying = useAction<boolean>();
  useTitle(dashboard.data?.title ?? path);

  const refresh = (cells: Snapshot[]) => refreshing.run(async (signal) => {
    const runs = await api.post<Runs>("notebook/run", { path, cells: cells.map(({ name }) => name) }, signal).finally(dashboard.reload);
    const failure = runs.cells.find((cell) => cell.failure)?.failure;
    if (failure) throw new ApiError(200, failure.error);
  });

  return (
    <div class="page dashboard">
      <Await loaded={dashboard}>
        {({ title, cells }) => (
          <>
            <header class="toolbar">
              <h1>{title}</h1>
              <span class="spacer" />
              {can.includes("edit") && <a class="button quiet" href={`/notebooks/${encodePath(path)}`}>Edit</a>}
              <Button icon={copying.data ? "check" : undefined} title="Anyone who signs in can open it, and sees what their role may" onClick={() => copying.run(copyLink)}>{copying.data ? "Copied" : "Copy link"}</Button>
              {role === null && <Button icon="refresh" title="Run these cells again" busy={refreshing.running} onClick={() => refresh(cells)}>Refresh</Button>}
              {refreshing.running && <Button icon="stop" label="Cancel" onClick={refreshing.cancel} />}
            </header>
            <ErrorBox error={refreshing.error ?? copying.error} />
            <Tiles cells={cells} />
          </>
        )}
      </Await>
    </div>
  );
}
