// A notebook's blocks. One is rendered again only when something of its own changes, and is given
// an editor only once it comes near the window, so a long notebook is as quick as a short one.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Problem } from "../api";
import type { Relation } from "../editor/languages";
import { Button, ErrorBox } from "../ui";
import { Cell } from "./Cell";
import { ProseBlock } from "./ProseBlock";
import { type Block, isCell } from "./blocks";
import type { Desk, Focus } from "./desk";
import { pressKey } from "./keys";
import type { Outcome } from "./runner";

export interface BlockProps {
  desk: Desk;
  block: Block;
  relations: Relation[];
  round: number;
  isBusy: boolean;
  outcome?: Outcome;
  focus?: Focus;
  /** Why it keeps the notebook from being saved. */
  refusal?: Problem;
}

const NEAR = "600px 0px";
const KINDS = [["sql", "SQL"], ["chart", "Chart"], ["prose", "Text"], ["lua", "Lua"]] as const;

/** Between blocks it is for the pointer only, since the keyboard has shortcuts. */
function Adder({ desk, before }: { desk: Desk; before?: Block }) {
  return (
    <div class={before ? "adder between" : "adder"} role="group" aria-label="Add a block">
      {KINDS.map(([kind, label]) => (
        <Button key={kind} small={before !== undefined} icon="plus" onClick={() => desk.add(kind, before ? desk.indexOf(before) : desk.blocks.length)}>{label}</Button>
      ))}
    </div>
  );
}

/** Of about the cell's height, and with its text for the browser's search. */
function StandIn({ cell }: { cell: Block }) {
  return <div class="card cell"><header>{cell.name}</header><pre class="cell-source">{cell.text}{"\n"}</pre><footer /></div>;
}

function BlockView(props: BlockProps) {
  const { desk, block, focus, refusal } = props;
  const section = useRef<HTMLElement>(null);
  const [isNear, setNear] = useState(false);
  const wasNear = useRef(false);
  wasNear.current ||= isNear || focus !== undefined;

  useEffect(() => {
    const watcher = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), { root: section.current?.closest(".notebook-scroll"), rootMargin: NEAR });
    if (section.current) watcher.observe(section.current);
    return () => watcher.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (focus && !focus.isEditing) section.current?.focus({ preventScroll: true });
    if (focus) section.current?.scrollIntoView({ block: "nearest" });
  }, [focus]);
  useLayoutEffect(() => {
    if (refusal) section.current?.scrollIntoView({ block: "nearest" });
  }, [refusal]);

  return (
    <div class="block-slot">
      <div class="adder-slot">{isNear && <Adder desk={desk} before={block} />}</div>
      <section class="block" ref={section} tabIndex={0} aria-label={block.name || "Text"} data-name={block.name}
        onKeyDown={(event) => event.target === section.current && pressKey(desk, block, event)}>
        {isCell(block) ? (wasNear.current ? <Cell {...props} isNear={isNear} /> : <StandIn cell={block} />) : <ProseBlock {...props} wasNear={wasNear.current} />}
        <ErrorBox error={refusal} />
      </section>
    </div>
  );
}

function Memoized(props: BlockProps) {
  return useMemo(() => <BlockView {...props} />, Object.values(props));
}

export function BlockList({ desk, relations }: { desk: Desk; relations: Relation[] }) {
  const { outcomes, busy, round } = desk.runner.state;
  const { saveError } = desk.draft.state;
  const { focus } = desk.state;
  return (
    <>
      {desk.blocks.map((block) => (
        <Memoized key={block.id} desk={desk} block={block} relations={relations} round={round} isBusy={busy.has(block.id)} outcome={outcomes.get(block.id)}
          focus={focus?.id === block.id ? focus : undefined} refusal={saveError?.id === block.id ? saveError.problem : undefined} />
      ))}
      <Adder desk={desk} />
    </>
  );
}
