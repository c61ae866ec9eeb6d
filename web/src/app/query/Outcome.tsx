// What has become of a query: its rows, its error, or that it is still running.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Rows } from "../api";
import { type Action, useNow } from "../hooks";
import { Badge, DataTable, Empty, ErrorBox, Keys, Loading, formatCount, formatCoverage, formatDuration } from "../ui";

export interface Query {
  sql: string;
  connection?: string;
}

export interface QueryResult extends Rows {
  notices: string[];
  stats: { seconds: number; rows: number; coverage?: number; rows_scanned?: number };
}

function Running() {
  const [start] = useState(Date.now);
  const seconds = Math.floor((useNow(1000) - start) / 1000);
  return <Loading>Running… {seconds > 0 && `${seconds} s`}</Loading>;
}

/** Nothing for a whole answer. */
export function Coverage({ share }: { share: number }) {
  return share < 1 ? <Badge tone="warn">Partial: {formatCoverage(share)} of the events</Badge> : null;
}

function Summary({ result, children }: { result: QueryResult; children: ComponentChildren }) {
  const { seconds, rows, coverage = 1, rows_scanned } = result.stats;
  const hasRows = result.columns.length > 0;
  return (
    <div class="toolbar query-summary">
      <strong role="status">{hasRows ? `${result.has_more ? "First " : ""}${formatCount(rows, "row")}` : "Done"}</strong>
      <span class="muted">{formatDuration(seconds)}</span>
      {rows_scanned !== undefined && <span class="muted">{formatCount(rows_scanned, "event")} scanned</span>}
      <Coverage share={coverage} />
      <span class="spacer" />
      {hasRows && children}
    </div>
  );
}

/** `line` is that of the error, and `children` are buttons for the rows. */
export function Outcome({ query, line, children }: { query: Action<QueryResult>; line?: number; children: ComponentChildren }) {
  const { data, error, running, cancelled } = query;
  if (running) return <Running />;
  if (error) return <ErrorBox error={error.file ? error : { ...error, line }} />;
  if (cancelled) return <Empty title="Cancelled" />;
  if (!data) return <Empty title="Rows will show here">Name datasets and files as tables. <Keys keys="Mod Enter" /> runs the text, or the part that is selected.</Empty>;
  return (
    <>
      <Summary result={data}>{children}</Summary>
      {data.notices.map((notice) => <p key={notice} class="query-notice">{notice}</p>)}
      {data.columns.length > 0 && <DataTable data={data} label="Result" />}
    </>
  );
}
