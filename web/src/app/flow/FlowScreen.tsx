// The selection, the focus and the choice of view are in the address, so that they can be linked to.
import "./flow.css";
import { useMemo, useState } from "preact/hooks";
import { api } from "../api";
import { useAction, useKey } from "../hooks";
import { navigate, useLocation, useTitle } from "../router";
import { useCan } from "../session";
import { Button, Empty, ErrorBox, Loading } from "../ui";
import { Canvas } from "./Canvas";
import { type BuildRequest, Details } from "./Details";
import { type Filter, Filters } from "./Filters";
import { NodeList } from "./NodeList";
import { RunBar } from "./RunBar";
import { DIRECTIONS, type Direction, type FlowNode, lineageOf, matches } from "./graph";
import { useFlow } from "./useFlow";

export const flowShortcuts: [string, string][] = [
  ["← →", "Walk along an edge"],
  ["↑ ↓", "Move within a column"],
  ["+ -", "Zoom"],
  ["F", "Fit to the window"],
  ["U", "Show only what is upstream"],
  ["D", "Show only what is downstream"],
  ["L", "Switch between graph and list"],
  ["Esc", "Close the details, then the focus"],
];

function addressWith(changes: Record<string, string | undefined>): string {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes))
    if (value === undefined) query.delete(name);
    else query.set(name, value);
  return `/flow?${query.toString()}`.replace(/\?$/, "");
}

const show = (changes: Record<string, string | undefined>) => navigate(addressWith(changes), { replace: true });
const select = (node?: FlowNode) => show({ node: node?.id });
const unfocus = () => show({ upstream: undefined, downstream: undefined });

export function FlowScreen() {
  useTitle("Flow");
  const { nodes: all, standingOf, version, error, isBroken, states, run, watch } = useFlow();
  const query = useLocation().searchParams;
  const [filter, setFilter] = useState<Filter>({ search: "", state: "", tag: "" });
  const starting = useAction();
  const canBuild = useCan("build");

  const named = (parameter: string) => all?.find(({ id }) => id === query.get(parameter));
  const selected = named("node");
  const direction = DIRECTIONS.find(named);
  const focused = direction && named(direction);
  const isList = query.has("list");
  const nodes = useMemo(() => {
    const lineage = focused && lineageOf(focused, direction);
    return all?.filter((node) => lineage?.has(node) ?? true) ?? [];
  }, [all, focused, direction]);

  const isWanted = (node: FlowNode) =>
    matches(node, filter.search) &&
    (!filter.state || standingOf(node).state === filter.state) &&
    (!filter.tag || !!node.recipe?.tags.includes(filter.tag));
  const wanted = nodes.filter(isWanted);
  const selectNextMatch = () => {
    const at = wanted.findIndex((node) => node === selected);
    const exact = at < 0 ? wanted.find((node) => node.name === filter.search) : undefined;
    select(exact ?? wanted[(at + 1) % wanted.length]);
  };
  const toggleList = () => show({ list: isList ? undefined : "" });

  function toggleFocus(towards: Direction): void {
    unfocus();
    if (selected && (selected !== focused || towards !== direction)) show({ [towards]: selected.id });
  }

  // The server runs one build for its users at a time, beside any of schedules or the command line.
  const isBusy = starting.running || (run?.status === "running" && run.trigger.startsWith("user "));
  const build = (request: BuildRequest) =>
    starting.run(async () => watch((await api.post<{ run: number }>("builds", request)).run));

  useKey("u", () => toggleFocus("upstream"));
  useKey("d", () => toggleFocus("downstream"));
  useKey("l", toggleList);
  useKey("Escape", () => (selected ? select() : unfocus()));

  return (
    <div class="flow">
      <h1 class="visually-hidden">Flow</h1>
      <div class="toolbar flow-tools">
        <Filters nodes={nodes} stateOf={(node) => standingOf(node).state} filter={filter} nMatches={wanted.length} onChange={setFilter} onNextMatch={selectNextMatch} />
        {focused && <Button icon="close" title="Show the whole flow" onClick={unfocus}>{direction} of {focused.name}</Button>}
        <span class="spacer" />
        <Button kind="quiet" icon="refresh" label="Check the states again" busy={states.loading} onClick={states.reload} />
        <Button kind="quiet" icon="table" pressed={isList} onClick={toggleList}>List</Button>
        {canBuild && <Button kind="primary" icon="play" busy={isBusy} disabled={isBroken} onClick={() => build({})}>Build all</Button>}
      </div>
      <ErrorBox error={error ?? starting.error} />
      <div class="flow-body" data-outdated={isBroken}>
        {!all ? !error && <Loading />
          : all.length === 0 ? <Empty title="The flow is empty">Declare a dataset or a recipe in flow.lua, and it appears here.</Empty>
          : isList ? <NodeList nodes={wanted} standingOf={standingOf} selected={selected} addressOf={({ id }) => addressWith({ node: id })} />
          : <Canvas nodes={nodes} standingOf={standingOf} isWanted={isWanted} selected={selected} onSelect={select} />}
        {selected && !isBroken && (
          <Details node={selected} standing={standingOf(selected)} version={version} focus={selected === focused ? direction : undefined}
            isBusy={isBusy} onFocus={toggleFocus} onBuild={build} onClose={() => select()} />
        )}
      </div>
      {run && <RunBar run={run} onClose={() => watch(null)} />}
    </div>
  );
}
