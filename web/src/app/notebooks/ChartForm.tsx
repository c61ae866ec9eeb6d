// A form over a chart cell's spec.
import type { Relation } from "../editor/languages";
import type { Block } from "./blocks";
import type { Desk } from "./desk";
import { shorthandPath, valueAt, withChannelValue, withMark, withValue } from "./spec";

type Setting = string | boolean | null | undefined;
type Option = [value: Setting, label: string];

const MARKS: Option[] = [["bar", "Bars"], ["line", "Line"], ["area", "Area"], ["point", "Points"], ["arc", "Pie"], ["rect", "Heat map"], ["boxplot", "Box plot"]];
const AGGREGATES: Option[] = [[undefined, "None"], ["sum", "Sum"], ["mean", "Mean"], ["median", "Median"], ["min", "Least"], ["max", "Greatest"], ["count", "Count of rows"], ["distinct", "Distinct values"]];
const STACKS: Option[] = [[undefined, "Automatic"], ["zero", "Stacked"], ["normalize", "To 100%"], [null, "Overlaid"]];
const PERIODS: Option[] = [[undefined, "As it is"], ["yearmonthdate", "Day"], ["yearweek", "Week"], ["yearmonth", "Month"], ["year", "Year"]];

/** A value that is none of the options, as a hand may have written, is shown and kept. */
function Choice({ label, value, options, onChange }: { label: string; value: unknown; options: Option[]; onChange: (value: Setting) => void }) {
  const index = options.findIndex(([option]) => option === value);
  return (
    <label class="field">
      {label}
      <select name={label} value={index} onChange={(event) => onChange(options[Number(event.currentTarget.value)]?.[0])}>
        {index < 0 && <option value={-1} disabled>{typeof value === "string" ? value : value === undefined ? "Choose…" : "As in the spec"}</option>}
        {options.map(([, text], i) => <option key={text} value={i}>{text}</option>)}
      </select>
    </label>
  );
}

/** Each change is drawn at once, if there is anything to draw. */
export function ChartForm({ desk, cell, spec, relations }: { desk: Desk; cell: Block; spec: object; relations: Relation[] }) {
  const sources = relations.filter(({ kind }) => kind === "cell");
  const columns = sources.find(({ name }) => name === cell.options.data)?.columns;
  const fields: Option[] = [[undefined, "None"], ...(columns ?? []).map(({ name }): Option => [name, name])];
  const mark = valueAt(spec, shorthandPath(spec, "mark", "type"));
  const titlePath = shorthandPath(spec, "title", "text");
  const title = valueAt(spec, titlePath) ?? "";
  const typeOn = (channel: string) => columns?.find(({ name }) => name === valueAt(spec, ["encoding", channel, "field"]))?.type ?? "";
  const isLying = valueAt(spec, ["encoding", "y", "aggregate"]) === undefined && typeOn("y") === "text" && typeOn("x") !== "text";
  const [across, measure] = isLying ? ["y", "x"] : ["x", mark === "arc" ? "theta" : mark === "rect" ? "color" : "y"];

  function write(text: string): void {
    desk.draft.change(cell.id, { text });
    if (valueAt(JSON.parse(text), ["encoding"])) desk.run(cell);
  }

  function choice(label: string, channel: string, key: string, options: Option[]) {
    const value = valueAt(spec, ["encoding", channel, key]);
    return <Choice label={label} value={value} options={options} onChange={(chosen) => write(withChannelValue(cell.text, channel, key, chosen))} />;
  }

  const has = (channel: string) => valueAt(spec, ["encoding", channel]) !== undefined;
  const sorts: Option[] = [[undefined, "By label"], ["descending", "By label, reversed"], [`-${measure}`, "Largest first"], [measure, "Smallest first"], [null, "As the rows come"]];
  const source = desk.blocks.find(({ name }) => name === cell.options.data);
  return (
    <div class="chart-form">
      <Choice label="Data" value={cell.options.data} options={sources.map(({ name }) => [name, name])} onChange={(name) => {
        desk.setOption(cell, "data", String(name));
        write(cell.text);
      }} />
      <Choice label="Mark" value={mark} options={MARKS} onChange={(chosen) => write(withMark(cell.text, String(chosen)))} />
      {mark === "arc" ? choice("Size", "theta", "field", fields) : <>{choice("X", "x", "field", fields)}{choice("Y", "y", "field", fields)}</>}
      {choice("Colour", "color", "field", fields)}
      {choice("Aggregate", measure, "aggregate", AGGREGATES)}
      {/^(date|timestamp)/.test(typeOn(across)) && choice("Period", across, "timeUnit", PERIODS)}
      {has(across) && has(measure) && choice("Sort", across, "sort", sorts)}
      {has(measure) && has("color") && (mark === "bar" || mark === "area") && choice("Stack", measure, "stack", STACKS)}
      {typeof title === "string" && (
        <label class="field wide">
          Title
          <input name="Title" value={title} onInput={(event) => desk.draft.change(cell.id, { text: withValue(cell.text, titlePath, event.currentTarget.value || undefined) })} onChange={() => write(cell.text)} />
        </label>
      )}
      {source && !columns && <p>To choose among its columns, <button type="button" class="link" onClick={() => desk.run(source)}>run {source.name}</button>.</p>}
    </div>
  );
}
