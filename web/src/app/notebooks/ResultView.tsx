// A cell's result and how far it can be trusted, in the editor and on a dashboard.
import "./result.css";
import { Age, Badge, Chart, DataTable, formatCoverage } from "../ui";
import type { Result } from "./schema";

export function ResultMarks({ result, isOutdated = result.is_outdated }: { result: Result; isOutdated?: boolean }) {
  return (
    <>
      {result.coverage < 1 && <Badge tone="warn" title="Its query did not reach all the data">partial: {formatCoverage(result.coverage)}</Badge>}
      {isOutdated && <Badge tone="warn" title="The cell, or something that it needs, has changed since">out of date</Badge>}
      <Age time={result.at} />
    </>
  );
}

function Content({ name, result: { chart, table, value } }: { name: string; result: Result }) {
  if (chart) return chart.data?.values?.length === 0 ? <p class="result-note">No rows to draw.</p> : <Chart spec={chart} />;
  if (table) return <DataTable data={table} label={`Rows of ${name}`} />;
  return <pre class="result-text">{typeof value === "string" ? value : value === null ? "nil" : JSON.stringify(value, null, 2)}</pre>;
}

export function ResultView({ name, result }: { name: string; result: Result }) {
  return (
    <div class="result">
      {result.printed && <pre class="result-text muted">{result.printed}</pre>}
      <Content name={name} result={result} />
    </div>
  );
}
