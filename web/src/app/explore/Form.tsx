// The parts of a question. Each change is asked at once.
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { useAction } from "../hooks";
import { Button } from "../ui";
import type { Exploring } from "./Answer";
import { Filters } from "./Filters";
import { Chips, Choice } from "./controls";
import { Inquiry } from "./inquiry";
import { AGGREGATES, type Aggregate, metricText, spanOf } from "./question";
import { type EventTable, holdsNumbers, ownFields } from "./schema";
import { type Span, lengthText, parseLength, parseTime, timeText } from "./time";

const RANGES = ["5m", "15m", "1h", "6h", "1d", "7d", "30d", "fixed"];
const SHIFTS = ["previous", "1h", "1d", "7d"];

export const lengthName = (length: string) => lengthText(parseLength(length));

function Ends({ span, onChange }: { span: Span; onChange: (span: Span) => void }) {
  const [texts, setTexts] = useState({ from: "", to: "" });
  const [fault, setFault] = useState("");
  useLayoutEffect(() => {
    setTexts({ from: timeText(span.from), to: timeText(span.to) });
    setFault("");
  }, [span.from, span.to]);
  function apply(): void {
    const [from, to] = [parseTime(texts.from), parseTime(texts.to)];
    if (from < to) onChange({ from, to });
    setFault(from < to ? "" : Number.isNaN(to - from) ? "Write a time like 2026-01-31 14:30." : "The end must be after the start.");
  }
  return (
    <>
      {(["from", "to"] as const).map((end) => (
        <label key={end} class="explore-row">
          <span class="muted">{end}</span>
          <input name={end} spellcheck={false} aria-invalid={fault !== ""} value={texts[end]} onInput={(event) => setTexts({ ...texts, [end]: event.currentTarget.value })} onChange={apply} />
        </label>
      ))}
      {fault && <small role="alert">{fault}</small>}
    </>
  );
}

function Range({ exploring: { table, question, change, showLatest } }: { exploring: Exploring }) {
  const { range } = question;
  const fixing = useAction();
  const fix = () => fixing.run(async (signal) => change({ range: spanOf(question, Math.ceil((await new Inquiry(table, question, signal).now()) / 1000) * 1000) }));
  return (
    <fieldset>
      <legend>Time, in UTC</legend>
      <div class="explore-row">
        <Choice
          label="Time range" value={typeof range === "string" ? range : "fixed"} options={RANGES}
          text={(option) => (option === "fixed" ? "From … to …" : `Last ${lengthName(option).replace(/^1 /, "")}`)}
          onChange={(option) => (option === "fixed" ? fix() : change({ range: option }))}
        />
        <Button title="Move the range so that it ends with the latest event that matches" onClick={showLatest}>Latest</Button>
      </div>
      {fixing.error && <small role="alert">{fixing.error.message}</small>}
      {typeof range !== "string" && <Ends span={range} onChange={(span) => change({ range: span })} />}
    </fieldset>
  );
}

function Metrics({ exploring: { table, question: { metrics }, change } }: { exploring: Exploring }) {
  const [aggregate, setAggregate] = useState<Aggregate | "">("");
  const id = useId();
  const fields = ownFields(table).filter((field) => aggregate === "distinct" || holdsNumbers(field));
  function add(chosen: Aggregate, field: string): void {
    change({ metrics: [...metrics, { aggregate: chosen, field }] });
    setAggregate("");
    document.getElementById(id)?.focus();
  }
  return (
    <fieldset>
      <legend>Metrics</legend>
      <Chips items={metrics} text={metricText} onChange={metrics.length > 1 ? (left) => change({ metrics: left }) : undefined} />
      <div class="explore-row">
        <Choice id={id} label="Metric" blank="Add a metric…" value={aggregate} options={AGGREGATES} onChange={(chosen) => (chosen === "count" ? add(chosen, "") : setAggregate(chosen))} />
        {aggregate && <Choice label="Metric of" blank="of…" value="" options={fields.map(({ name }) => name)} onChange={(field) => add(aggregate, field)} />}
      </div>
    </fieldset>
  );
}

export function Form({ exploring, tables }: { exploring: Exploring; tables: EventTable[] }) {
  const { table, question, change } = exploring;
  const { view, groups, compare = "", field = "" } = question;
  const fields = ownFields(table);
  const tableText = ({ name, connection }: EventTable) => (tables.filter((other) => other.name === name).length > 1 ? `${name} (${connection})` : name);
  function choose(text: string): void {
    const { name, connection } = tables.find((other) => tableText(other) === text) ?? table;
    change({ table: name, connection, filters: [], groups: [], metrics: [], field: undefined });
  }
  return (
    <aside class="explore-form" aria-label="Question">
      <fieldset>
        <legend>Table</legend>
        <Choice label="Table" value={tableText(table)} options={tables.map(tableText)} onChange={choose} />
      </fieldset>
      <Range exploring={exploring} />
      <Filters key={tableText(table)} exploring={exploring} />
      {(view === "series" || view === "table") && (
        <>
          <fieldset>
            <legend>Group by</legend>
            <Chips items={groups} text={String} onChange={(left) => change({ groups: left })} />
            <Choice label="Group by" blank="Add a field…" value="" options={fields.map(({ name }) => name).filter((name) => !groups.includes(name))} onChange={(name) => change({ groups: [...groups, name] })} />
          </fieldset>
          <Metrics exploring={exploring} />
        </>
      )}
      {(view === "distribution" || view === "heat") && (
        <fieldset>
          <legend>Values of</legend>
          <Choice label="Values of" value={field} options={fields.filter(holdsNumbers).map(({ name }) => name)} onChange={(name) => change({ field: name })} />
        </fieldset>
      )}
      {view !== "heat" && view !== "samples" && (
        <fieldset>
          <legend>Compare with</legend>
          <Choice label="Compare with" blank="Nothing" value={compare} options={SHIFTS} text={(shift) => (shift === "previous" ? "The period before" : `${lengthName(shift)} earlier`)} onChange={(shift) => change({ compare: shift || undefined })} />
        </fieldset>
      )}
    </aside>
  );
}
