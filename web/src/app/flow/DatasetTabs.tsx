import type { ComponentChildren } from "preact";
import type { Rows } from "../api";
import { type Loaded, useGet } from "../hooks";
import { Coverage } from "../query/Outcome";
import { Status } from "../runs/parts";
import { useSession } from "../session";
import { Await, DataTable, Empty, formatCount } from "../ui";

interface CheckResults {
  run: number | null;
  checks: { check: string; status: string | null; message: string | null }[];
}

/** Like Await, but calm about a dataset that is not built yet, or is not for this user. */
export function AwaitData<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
  const { role } = useSession();
  if (loaded.error?.status === 403) return <Empty title="No access">Your role may not read this dataset.</Empty>;
  if (loaded.error?.status !== 404) return <Await loaded={loaded}>{children}</Await>;
  return <Empty title="Nothing to show">It is not there yet{role && ", or your role may not read it"}.</Empty>;
}

export function Sample({ name }: { name: string }) {
  return (
    <AwaitData loaded={useGet<Rows & { coverage: number }>("sample", { table: name })}>
      {(rows) => (
        <>
          <DataTable data={rows} label={`Rows of ${name}`} />
          <footer class="muted">
            {rows.has_more || rows.coverage < 1 ? "The first" : "All"} {formatCount(rows.rows.length, "row")} <Coverage share={rows.coverage} />
          </footer>
        </>
      )}
    </AwaitData>
  );
}

export function Schema({ name }: { name: string }) {
  return (
    <AwaitData loaded={useGet<Rows>("sample", { table: name })}>
      {({ columns, types }) => (
        <div class="listing">
          <table aria-label={`Columns of ${name}`}>
            <thead><tr><th>Column</th><th>Type</th></tr></thead>
            <tbody>{columns.map((column, i) => <tr key={i}><td class="wraps">{column}</td><td class="mono muted">{types[i]}</td></tr>)}</tbody>
          </table>
        </div>
      )}
    </AwaitData>
  );
}

export function Checks({ name }: { name: string }) {
  return (
    <Await loaded={useGet<CheckResults>(`datasets/${name}/checks`)}>
      {({ run, checks }) => checks.length === 0 ? (
        <Empty title="No checks">Give its recipe some, such as<br /><code>{'checks = { check.unique "id" }'}</code></Empty>
      ) : (
        <>
          <div class="listing">
            <table aria-label={`Checks of ${name}`}>
              <thead><tr><th>Check</th><th>Result</th></tr></thead>
              <tbody>
                {checks.map(({ check, status, message }, i) => (
                  <tr key={i}><td class="wraps">{check}<div class="muted">{message}</div></td><td><Status status={status ?? "not run"} /></td></tr>
                ))}
              </tbody>
            </table>
          </div>
          {run !== null && <footer class="muted">As of <a href={`/runs/${run}`}>run {run}</a></footer>}
        </>
      )}
    </Await>
  );
}
