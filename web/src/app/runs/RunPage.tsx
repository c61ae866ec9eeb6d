// One run: its errors, its timeline and its log.
import { useMemo, useState } from "preact/hooks";
import { useTitle } from "../router";
import { useCan } from "../session";
import { Age, Button, ErrorBox, Loading, formatCount, formatDuration } from "../ui";
import { Timeline } from "./Timeline";
import { CancelButton, ErrorText, NodeLink, Status } from "./parts";
import { type Run, countsText, progressOf, stepsOf } from "./run";
import { useRun } from "./useRun";

const MAX_ERRORS = 10;
const LAST_LINES = 200;

function Log({ run }: { run: Run }) {
  const [isWhole, setWhole] = useState(false);
  const lines = run.events.filter((entry) => "text" in entry);
  const first = isWhole ? 0 : Math.max(0, lines.length - LAST_LINES);
  if (lines.length === 0) return <p class="muted">Nothing was printed.</p>;
  return (
    <>
      {first > 0 && <Button small onClick={() => setWhole(true)}>Show {formatCount(first, "earlier line")}</Button>}
      <ol class="card run-log" aria-label="Log">
        {lines.slice(first).map(({ at, event, recipe, text }, i) => (
          <li key={first + i} data-kind={event}><span>{at.toFixed(2)}</span><span>{recipe}</span><span>{text}</span></li>
        ))}
      </ol>
    </>
  );
}

function Report({ run }: { run: Run }) {
  const steps = useMemo(() => [...stepsOf(run).values()], [run]);
  const failures = steps.filter((step) => step.error);
  const progress = progressOf(run);
  const tally = countsText(run) || (progress && `${progress.done} of ${formatCount(progress.of, "recipe")} done`);
  const facts = [run.trigger, tally, run.seconds !== null && formatDuration(run.seconds)];
  return (
    <>
      <p class="muted">{run.started_at && <Age time={run.started_at} />}{facts.map((fact) => fact && ` · ${fact}`)}</p>
      <ErrorText text={run.error} />
      {failures.slice(0, MAX_ERRORS).map(({ name, error }) => (
        <section key={name}><h2><NodeLink id={name} /> failed</h2><ErrorText text={error} /></section>
      ))}
      {failures.length > MAX_ERRORS && <p class="muted">The other {failures.length - MAX_ERRORS} errors are in the timeline.</p>}
      {steps.length > 0 && <section><h2>Timeline</h2><Timeline steps={steps} seconds={run.seconds ?? 0} /></section>}
    </>
  );
}

export function RunPage({ number }: { number: number }) {
  useTitle(`Run ${number}`);
  const { run, error } = useRun(number);
  const seesLog = useCan("build");
  return (
    <div class="page runs">
      <header class="toolbar">
        <h1><a href="/runs">Runs</a> <span class="muted">/</span> Run {number}</h1>
        {run && <><span role="status"><Status status={run.status} /></span><span class="spacer" /><CancelButton run={run} /></>}
      </header>
      <ErrorBox error={error} />
      {run ? <Report run={run} /> : !error && <Loading />}
      {run && seesLog && <section><h2>Log</h2><Log run={run} /></section>}
    </div>
  );
}
