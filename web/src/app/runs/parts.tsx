// What the Flow, Runs and Schedules screens all show.
import "./runs.css";
import { api } from "../api";
import { useAction } from "../hooks";
import { useCan } from "../session";
import { Badge, Button, ErrorBox, type Tone } from "../ui";
import type { Run } from "./run";

const TONES: Partial<Record<string, Tone>> = {
  ok: "good",
  built: "good",
  fresh: "good",
  passed: "good",
  stale: "warn",
  warned: "warn",
  cancelled: "warn",
  interrupted: "warn",
  failed: "bad",
  running: "info",
};

/** For the status of a run, a recipe or a check. */
export const toneOf = (status: string): Tone => TONES[status] ?? "plain";

export function Status({ status }: { status: string }) {
  return <Badge tone={toneOf(status)}>{status}</Badge>;
}

/** An error as the command line prints it: what went wrong, and then lines that must stay aligned. */
export function ErrorText({ text }: { text?: string | null }) {
  const [message = "", ...rest] = text?.split("\n") ?? [];
  const [detail, hint] = rest.join("\n").replace(/^ {2}/gm, "").split(/(?:^|\n)hint: (?=.*$)/);
  return <ErrorBox error={text ? { message, detail, hint } : null} />;
}

export function CancelButton({ run }: { run: Run }) {
  const cancelling = useAction();
  if (!useCan("build") || run.status !== "running") return null;
  const isAsked = cancelling.running || run.cancel_requested;
  const cancel = () => cancelling.run(() => api.post(`runs/${run.run}/cancel`));
  return (
    <>
      <Button kind="danger" small icon="stop" busy={isAsked} onClick={cancel}>{isAsked ? "Cancelling" : "Cancel"}</Button>
      <ErrorBox error={cancelling.error} />
    </>
  );
}

export function NodeLink({ id, children }: { id: string; children?: string }) {
  return <a href={`/flow?node=${encodeURIComponent(id)}`}>{children ?? id}</a>;
}
