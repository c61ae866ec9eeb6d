// The flow and its states, kept up to date. Only the cheap "pulse" is polled; the rest is fetched
// when that changes, or when the user comes back from another window, where data may have changed.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useGet, useWindowEvent } from "../hooks";
import { type Run, type Step, stepsOf } from "../runs/run";
import { useRun } from "../runs/useRun";
import { formatCount, formatDuration } from "../ui";
import { type Flow, type FlowNode, nodesOf, placeOf } from "./graph";

const PULSE_MS = 2000;

interface Pulse {
  version: string;
  last_run: number;
  running: number[];
}

interface RecipeState {
  name: string;
  state: string;
  reason: string | null;
  rows: Partial<Record<string, number>>;
  run: number | null;
}

/** What is shown of a node. `note` is its reason, rows or place. */
export interface Standing {
  state: string;
  note: string;
  run: number | null;
}

const rowsText = (rows?: number | null) => (typeof rows === "number" ? formatCount(rows, "row") : "");

/** The journal of a run is ahead of the states, until they have been fetched after its end. */
function liveStanding(known: RecipeState | undefined, step: Step, run: Run): Standing | undefined {
  const knownRun = known?.run ?? 0;
  if (knownRun > run.run || (knownRun === run.run && known?.state !== "running")) return undefined;
  const progress = [rowsText(step.rows), formatDuration(step.seconds)].filter(Boolean).join(" · ");
  if (step.status === "running") return { state: "running", note: progress, run: run.run };
  if (step.status === "built") return { state: "fresh", note: progress, run: run.run };
  if (step.status === "failed") return { state: "failed", note: step.error?.split("\n")[0] ?? "", run: run.run };
  return undefined;
}

function restingStanding({ recipe, datasets: [first] }: FlowNode, known?: RecipeState): Standing {
  if (!recipe) return { state: "source", note: first ? placeOf(first) : "", run: null };
  if (!known) return { state: "checking", note: "", run: null };
  return { state: known.state, note: known.reason ?? rowsText(known.rows[first?.name ?? ""]), run: known.run };
}

/** Calls `act` whenever `sign` changes from one value to another. */
function useChange(sign: string | undefined, act: () => void): void {
  const last = useRef(sign);
  useEffect(() => {
    if (last.current !== undefined && last.current !== sign) act();
    last.current = sign;
  }, [sign]);
}

export function useFlow() {
  const pulse = useGet<Pulse>("flow/pulse", undefined, PULSE_MS);
  const flow = useGet<Flow>("flow");
  const states = useGet<{ recipes: RecipeState[] }>(pulse.data ? "flow/states" : null);
  const [watched, watch] = useState<number | null>(null);
  const { run } = useRun(watched);

  const version = pulse.error ? "broken" : pulse.data?.version;
  const newest = pulse.data?.running[0];
  useChange(version, () => pulse.error || flow.reload());
  useChange(pulse.data && JSON.stringify([version, pulse.data]), () => pulse.error || states.reload());
  useWindowEvent("focus", () => states.loading || states.reload());
  useEffect(() => {
    if (run && run.status !== "running") pulse.reload();
  }, [run?.run, run?.status]);
  useEffect(() => {
    if (newest !== undefined) watch(newest);
  }, [newest]);

  // An edit that leaves the graph as it was must not move the view.
  const graph = useMemo(() => JSON.stringify(flow.data), [flow.data]);
  const nodes = useMemo(() => flow.data && nodesOf(flow.data), [graph]);
  const standingOf = useMemo(() => {
    const known = new Map(states.data?.recipes.map((state) => [state.name, state]));
    const steps = run && stepsOf(run);
    return (node: FlowNode): Standing => {
      const step = steps?.get(node.id);
      return (run && step && liveStanding(known.get(node.id), step, run)) ?? restingStanding(node, known.get(node.id));
    };
  }, [states.data, run]);

  const error = pulse.error ?? flow.error ?? states.error;
  return { nodes, standingOf, version: pulse.data?.version, error, isBroken: !!pulse.error, states, run, watch };
}
