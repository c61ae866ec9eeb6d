import { useGet } from "../hooks";
import { useLocation, useTitle } from "../router";
import { Age, Await, Empty, formatDuration } from "../ui";
import { RunPage } from "./RunPage";
import { Status } from "./parts";
import { type RunSummary, countsText } from "./run";

const POLL_MS = 3000;

function RunTable({ runs }: { runs: RunSummary[] }) {
  return (
    <div class="card listing">
      <table aria-label="Runs">
        <thead>
          <tr><th>Run</th><th>Status</th><th>Started</th><th>Trigger</th><th>Recipes</th><th class="number">Time</th></tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.run}>
              <th scope="row"><a class="whole-row" href={`/runs/${run.run}`}>Run {run.run}</a></th>
              <td><Status status={run.status} /></td>
              <td>{run.started_at && <Age time={run.started_at} />}</td>
              <td>{run.trigger}</td>
              <td class="muted">{countsText(run)}</td>
              <td class="number">{run.seconds !== null && formatDuration(run.seconds)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function History() {
  useTitle("Runs");
  const before = useLocation().searchParams.get("before") ?? undefined;
  const page = useGet<{ runs: RunSummary[]; has_more: boolean }>("runs", { before }, before ? undefined : POLL_MS);
  return (
    <div class="page runs">
      <h1>Runs</h1>
      <Await loaded={page}>
        {({ runs, has_more }) => (
          <>
            {runs.length ? <RunTable runs={runs} /> : (
              <Empty title="No runs">Builds are listed here, whether they start from the <a href="/flow">flow</a>, a schedule or the command line.</Empty>
            )}
            <nav class="toolbar" aria-label="Pages">
              {before && <a class="button" href="/runs">Newest</a>}
              {has_more && <a class="button" href={`/runs?before=${runs.at(-1)?.run}`}>Older</a>}
            </nav>
          </>
        )}
      </Await>
    </div>
  );
}

export function RunsScreen({ rest }: { rest: string }) {
  return /^\d{1,15}$/.test(rest) ? <RunPage key={rest} number={Number(rest)} /> : <History />;
}
