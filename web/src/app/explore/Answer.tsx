// Asks the server whenever the question changes, and shows the answer with how far it can be trusted.
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { type Action, useAction } from "../hooks";
import { Coverage } from "../query/Outcome";
import { Badge, Button, Empty, ErrorBox, Loading, formatCount, formatDuration } from "../ui";
import { Statements } from "./Statements";
import { Inquiry } from "./inquiry";
import { type Change, type Question, addressOf } from "./question";
import type { EventTable } from "./schema";

export interface Exploring {
  table: EventTable;
  question: Question;
  change: Change;
  /** Goes up to ask the same again. */
  round: number;
  onAnswered: () => void;
  showLatest: () => void;
}

/** Of a view. Undefined if no event matches. */
export type Load<T> = (inquiry: Inquiry) => Promise<T | undefined>;

export type Answered<T> = Action<{ inquiry: Inquiry; found: T }> & { again: () => void };

/** A request that `key` has outdated is aborted. The last answer stays until the next comes. */
export function useAnswer<T>({ table, question }: Exploring, key: unknown[], load: (inquiry: Inquiry) => Promise<T>): Answered<T> {
  const action = useAction<{ inquiry: Inquiry; found: T }>();
  const again = () => action.run(async (signal) => {
    const inquiry = new Inquiry(table, question, signal);
    return { inquiry, found: await load(inquiry) };
  });
  useLayoutEffect(again, key);
  return { ...action, again };
}

export function Trust({ inquiry: { results, table } }: { inquiry: Inquiry }) {
  const total = (key: "seconds" | "rows_scanned") => results.reduce((sum, { stats }) => sum + (stats[key] ?? 0), 0);
  return (
    <div class="explore-trust">
      {[...new Set(results.flatMap(({ notices }) => notices))].map((notice) => <p key={notice} class="explore-notice">{notice}</p>)}
      <div class="toolbar muted">
        <Coverage share={Math.min(...results.map(({ stats }) => stats.coverage ?? 1))} />
        {table.is_sampled && <Badge tone="info" title="An event stands for as many as its sample_rate. Least, greatest and distinct values are those of the stored events.">Sampled: figures are estimates</Badge>}
        <span>{formatCount(total("rows_scanned"), "row")} scanned in {formatDuration(total("seconds"))}{results.length > 1 && `, by ${results.length} queries`}</span>
      </div>
    </div>
  );
}

interface Props<T> {
  exploring: Exploring;
  load: Load<T>;
  /** `asked` is the question that was answered, which for a moment may not be the present one. */
  children: (found: T, asked: Question) => ComponentChildren;
  /** Goes between the answer and its SQL. */
  after?: ComponentChildren;
}

export function Answer<T>({ exploring, load, children, after }: Props<T>) {
  const { question, round, onAnswered, showLatest } = exploring;
  const key = addressOf({ ...question, region: undefined, refresh: undefined });
  const { data, error, running, again } = useAnswer(exploring, [key, round], (inquiry) => load(inquiry).finally(() => inquiry.signal.aborted || onAnswered()));
  if (!data) return error ? <ErrorBox error={error} onRetry={again} /> : <Loading />;
  const { inquiry, found } = data;
  return (
    <>
      <section class="card explore-answer" aria-label="Answer" aria-busy={running}>
        {found === undefined ? (
          <Empty title="No events match">
            <p>{inquiry.question.filters.length > 0 ? "None in this time range gets past the filters." : "There are none in this time range."}</p>
            <Button onClick={showLatest}>Go to the latest events</Button>
          </Empty>
        ) : children(found, inquiry.question)}
        <Trust inquiry={inquiry} />
      </section>
      {found !== undefined && after}
      {inquiry.shown.length > 0 && <Statements table={inquiry.table} statements={inquiry.shown} />}
    </>
  );
}
