// The explorer: a form, and the answer to it in one of five views.
import "./explore.css";
import { useEffect, useState } from "preact/hooks";
import { useAction, useGet, useKey } from "../hooks";
import { navigate, useLocation } from "../router";
import { Await, Button, Empty, ErrorBox, Tabs } from "../ui";
import type { Exploring } from "./Answer";
import { Form, lengthName } from "./Form";
import { Series } from "./Series";
import { Distribution, HeatMap } from "./Spread";
import { Groups, Samples } from "./Tables";
import { Choice } from "./controls";
import { Inquiry } from "./inquiry";
import { type Change, type Question, VIEWS, type View, addressOf, lengthOf, readQuestion } from "./question";
import { type EventTable, type EventTables, holdsNumbers, ownFields } from "./schema";
import { type Span, parseLength, parseTime, timeStep } from "./time";

export const EXPLORE_SHORTCUTS: [string, string][] = [
  ["r", "Ask again"],
  ["l", "Go to the latest events"],
  ["Shift ← →", "Select a region of a chart"],
  ["Enter", "Show its outliers"],
];

const COMPONENTS = { series: Series, table: Groups, distribution: Distribution, heat: HeatMap, samples: Samples };
const VIEW_NAMES = Object.keys(VIEWS) as View[];

/** A guess at what is worth a distribution: something measured, rather than a code or an id. */
function usualField(table: EventTable): string | undefined {
  const numbers = ownFields(table).filter(holdsNumbers);
  return (numbers.find(({ name, types }) => types.includes("double") || /latency|duration|elapsed|bytes|(\b|_)ms$/i.test(name)) ?? numbers[0])?.name;
}

/** A range of the same length that ends, at a round time, after the latest event. */
async function latestSpan(inquiry: Inquiry): Promise<Span> {
  const { rows } = await inquiry.select({ columns: ["max(time)"], where: [] });
  const latest = parseTime(String(rows[0]?.[0]));
  if (Number.isNaN(latest)) throw new Error(inquiry.question.filters.length > 0 ? "no event gets past the filters, at any time" : "the table has no events");
  const length = lengthOf(inquiry.question);
  const step = Math.min(timeStep({ from: 0, to: length }, 100), length);
  const to = (Math.floor(latest / step) + 1) * step;
  return { from: to - length, to };
}

/** The interval runs from an answer, so that slow queries never pile up. A hidden tab waits. */
function useRounds(refresh: string | undefined, onRound: () => void) {
  const [round, setRound] = useState(0);
  const [answers, setAnswers] = useState({ count: 0, round: -1 });
  function again(): void {
    setRound((n) => n + 1);
    onRound();
  }
  useEffect(() => {
    if (refresh === undefined || answers.round !== round) return;
    const timer = setInterval(() => document.hidden || again(), Math.min(parseLength(refresh), 2 ** 31 - 1));
    return () => clearInterval(timer);
  }, [refresh, answers, round]);
  return { round, again, onAnswered: () => setAnswers(({ count }) => ({ count: count + 1, round })) };
}

function Explorer({ tables, table, asked, faults, reload }: { tables: EventTable[]; table: EventTable; asked: Question; faults: string[]; reload: () => void }) {
  const showsValues = asked.view === "distribution" || asked.view === "heat";
  const question = { ...asked, table: table.name, connection: table.connection, field: asked.field ?? (showsValues ? usualField(table) : undefined) };
  const { round, again, onAnswered } = useRounds(question.refresh, reload);
  const seeking = useAction();

  const change: Change = (parts) => {
    const movesAxes = (["table", "connection", "range", "view", "field"] as const).some((part) => part in parts && parts[part] !== question[part]);
    const address = addressOf({ ...question, ...(movesAxes && { region: undefined }), ...parts });
    seeking.cancel();
    if (address !== addressOf(question)) navigate(address);
  };
  const showLatest = () => seeking.run(async (signal) => change({ range: await latestSpan(new Inquiry(table, question, signal)) }));
  const exploring: Exploring = { table, question, change, round, onAnswered, showLatest };
  const Shown = COMPONENTS[question.view];
  useKey("r", again);
  useKey("l", showLatest);

  return (
    <div class="explore">
      <h1 class="visually-hidden">Explore</h1>
      <Form exploring={exploring} tables={tables} />
      <div class="explore-main">
        <div class="explore-bar">
          <Tabs label="Views" tabs={Object.values(VIEWS)} current={VIEWS[question.view]} onChange={(title) => change({ view: VIEW_NAMES.find((view) => VIEWS[view] === title) })} />
          <Choice label="Refresh" blank="No refresh" value={question.refresh ?? ""} options={["5s", "30s", "5m"]} text={(every) => `Every ${lengthName(every)}`} onChange={(every) => change({ refresh: every || undefined })} />
          <Button kind="quiet" icon="refresh" label="Ask again" onClick={again} />
        </div>
        {faults.length > 0 && <ErrorBox error={{ message: "part of the address cannot be read, and is left out", detail: faults.join("\n") }} />}
        <ErrorBox error={seeking.error} />
        {showsValues && question.field === undefined ? <Empty title="This table has no numbers to show" /> : <Shown key={`${table.connection}.${table.name}`} exploring={exploring} />}
      </div>
    </div>
  );
}

export function ExploreScreen() {
  const loaded = useGet<EventTables>("explore/tables");
  const { question, faults } = readQuestion(useLocation().searchParams);
  const isAsked = ({ name, connection }: EventTable) => (question.table ?? name) === name && (question.connection ?? connection) === connection;
  return (
    <Await loaded={loaded}>
      {({ stores, tables }) => {
        const table = tables.find(isAsked);
        return (
          <>
            {stores.map(({ name, error }) => <ErrorBox key={name} error={error} onRetry={loaded.reload} />)}
            {table && <Explorer tables={tables} table={table} asked={question} faults={faults} reload={loaded.reload} />}
            {!table && tables.length > 0 && <Empty title={`There is no event table “${question.table ?? ""}” that you may read`}><a href="/explore">Explore another</a></Empty>}
            {tables.length === 0 && <Empty title="No event tables yet">Fill one with recipe.events or <code>roux events ingest</code>.</Empty>}
          </>
        );
      }}
    </Await>
  );
}
