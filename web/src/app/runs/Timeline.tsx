// A bar for each recipe of a run. A row opens to show its reason, error and SQL.
import { useState } from "preact/hooks";
import { Editor } from "../editor/Editor";
import { Button, formatCount, formatDuration } from "../ui";
import { ErrorText, NodeLink, Status, toneOf } from "./parts";
import type { Step } from "./run";

const FIRST_STEPS = 100;

function Row({ step, total }: { step: Step; total: number }) {
  const [isOpen, setOpen] = useState(false);
  const { name, status, start, seconds, rows, reason, error, sql } = step;
  const percent = (part: number) => `${(100 * part) / total}%`;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong title={name}>{name}</strong>
        <span><Status status={status} /></span>
        <span class="track">
          {start !== null && <span class="bar" data-tone={toneOf(status)} style={{ left: percent(start), width: percent(seconds) }} />}
        </span>
        <span class="number muted">{rows !== null && formatCount(rows, "row")}</span>
        <span class="number">{(start !== null || seconds > 0) && formatDuration(seconds)}</span>
      </summary>
      {isOpen && (
        <div>
          <p>{reason && `Reason: ${reason}. `}<NodeLink id={name}>Show in the flow</NodeLink></p>
          <ErrorText text={error} />
          {sql && <div class="card code"><Editor readOnly language="sql" label={`SQL of ${name}`} value={sql} /></div>}
        </div>
      )}
    </details>
  );
}

export function Timeline({ steps, seconds }: { steps: Step[]; seconds: number }) {
  const [isWhole, setWhole] = useState(false);
  const total = Math.max(0.001, seconds, ...steps.map((step) => (step.start ?? 0) + step.seconds));
  const shown = steps.filter(({ status }, i) => isWhole || i < FIRST_STEPS || status === "running" || status === "failed");
  return (
    <>
      <div class="card timeline">
        <div class="axis caption" aria-hidden="true"><span>Recipe</span><span /><span class="track"><span>0</span>{formatDuration(total)}</span></div>
        {shown.map((step) => <Row key={step.name} step={step} total={total} />)}
      </div>
      {shown.length < steps.length && <Button small onClick={() => setWhole(true)}>Show all {formatCount(steps.length, "recipe")}</Button>}
    </>
  );
}
