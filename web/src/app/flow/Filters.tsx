// Search, and the choice of a state or a tag.
import { useRef } from "preact/hooks";
import { useKey } from "../hooks";
import { toneOf } from "../runs/parts";
import { Button } from "../ui";
import type { FlowNode } from "./graph";

const STATES = ["fresh", "stale", "running", "failed", "protected", "unknown"];

/** An empty text lets everything through. */
export interface Filter {
  search: string;
  state: string;
  tag: string;
}

interface Props {
  nodes: FlowNode[];
  stateOf: (node: FlowNode) => string;
  filter: Filter;
  nMatches: number;
  onChange: (filter: Filter) => void;
  onNextMatch: () => void;
}

export function Filters({ nodes, stateOf, filter, nMatches, onChange, onNextMatch }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useKey("/", () => input.current?.select());
  const states = nodes.map(stateOf);
  const tags = [...new Set(nodes.flatMap(({ recipe }) => recipe?.tags ?? []))].sort();
  return (
    <>
      <input ref={input} type="search" aria-label="Search the flow" placeholder="Search  /" value={filter.search}
        onInput={(event) => onChange({ ...filter, search: event.currentTarget.value })}
        onKeyDown={(event) => event.key === "Enter" && onNextMatch()} />
      {filter.search && <span class="muted" role="status">{nMatches} found</span>}
      {tags.length > 0 && (
        <select aria-label="Tag" value={filter.tag} onChange={(event) => onChange({ ...filter, tag: event.currentTarget.value })}>
          <option value="">All tags</option>
          {tags.map((tag) => <option key={tag}>{tag}</option>)}
        </select>
      )}
      <div class="state-filter" role="group" aria-label="State">
        {STATES.map((state) => {
          const count = states.filter((other) => other === state).length;
          const isChosen = state === filter.state;
          return (count > 0 || isChosen) && (
            <Button key={state} kind="quiet" pressed={isChosen} onClick={() => onChange({ ...filter, state: isChosen ? "" : state })}>
              <span class="dot" data-tone={toneOf(state)} />{count} {state}
            </Button>
          );
        })}
      </div>
    </>
  );
}
