// The build that is being watched, below the flow.
import { CancelButton, Status } from "../runs/parts";
import { type Run, countsText, progressOf } from "../runs/run";
import { Button, formatDuration } from "../ui";

export function RunBar({ run, onClose }: { run: Run; onClose: () => void }) {
  const isRunning = run.status === "running";
  const progress = progressOf(run);
  return (
    <footer class="toolbar run-bar">
      <a href={`/runs/${run.run}`}>Run {run.run}</a>
      <span role="status"><Status status={run.status} /></span>
      {isRunning && progress && <><progress aria-label="Recipes done" value={progress.done} max={progress.of} />{progress.done} of {progress.of} done</>}
      {countsText(run)}
      <span class="muted">{run.seconds !== null && formatDuration(run.seconds)}</span>
      <span class="spacer" />
      {isRunning ? <CancelButton key={run.run} run={run} /> : <Button kind="quiet" small icon="close" label="Dismiss" onClick={onClose} />}
    </footer>
  );
}
