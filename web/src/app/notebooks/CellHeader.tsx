// A cell's name, and the buttons above it.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../ui";
import { type Block, faultOfName } from "./blocks";
import type { Desk } from "./desk";

const KINDS = { sql: "SQL", lua: "Lua", chart: "Chart", prose: "Text" };

function Name({ desk, cell }: { desk: Desk; cell: Block }) {
  const [typed, setTyped] = useState<string>();
  const faultOf = (name: string) => faultOfName(name, desk.blocks.filter(({ id }) => id !== cell.id));
  const fault = typed === undefined ? undefined : faultOf(typed);

  function finish({ value }: HTMLInputElement): void {
    if (value !== cell.name && !faultOf(value)) desk.rename(cell, value);
    setTyped(undefined);
  }

  function press(event: KeyboardEvent): void {
    const input = event.currentTarget as HTMLInputElement;
    if (event.key === "Escape") input.value = cell.name;
    if (event.key === "s" && (event.ctrlKey || event.metaKey)) finish(input);
    if (event.key === "Escape" || (event.key === "Enter" && !fault)) desk.focus(cell);
  }

  return (
    <>
      <input class="cell-name" aria-label="The cell's name" title="Rename" aria-invalid={fault !== undefined} spellcheck={false} autocapitalize="off"
        size={Math.max((typed ?? cell.name).length, 2)} value={typed ?? cell.name}
        onInput={(event) => setTyped(event.currentTarget.value)} onBlur={(event) => finish(event.currentTarget)} onKeyDown={press} />
      {fault && <small role="alert">{fault}</small>}
    </>
  );
}

export function BlockButtons({ desk, block }: { desk: Desk; block: Block }) {
  return (
    <>
      <Button kind="quiet" small icon="up" label="Move up" onClick={() => desk.move(block, -1)} />
      <Button kind="quiet" small icon="down" label="Move down" onClick={() => desk.move(block, 1)} />
      <Button kind="quiet" small icon="trash" label="Delete" onClick={() => desk.remove(block)} />
    </>
  );
}

export function CellHeader({ desk, cell, isBusy, children }: { desk: Desk; cell: Block; isBusy: boolean; children: ComponentChildren }) {
  const { dashboard = "no" } = cell.options;
  const others = Object.entries(cell.options).filter(([key, value]) => value && key !== "dashboard" && key !== "data");
  return (
    <header>
      {isBusy ? <Button small icon="stop" label="Cancel" onClick={() => desk.runner.cancel()} /> : <Button small icon="play" label={`Run ${cell.name}`} onClick={() => desk.run(cell)} />}
      <Name desk={desk} cell={cell} />
      <span class="cell-kind">{[KINDS[cell.kind], ...others.map((option) => option.join("="))].join(" · ")}</span>
      <span class="spacer" />
      <span class="block-tools">{children}<BlockButtons desk={desk} block={cell} /></span>
      {dashboard !== "no" && (
        <Button kind="quiet" small title="Take the dashboard's whole width" pressed={dashboard === "wide"} onClick={() => desk.setOption(cell, "dashboard", dashboard === "wide" ? "yes" : "wide")}>Wide</Button>
      )}
      <label class="switch">
        <input type="checkbox" role="switch" checked={dashboard !== "no"} onChange={(event) => desk.setOption(cell, "dashboard", event.currentTarget.checked ? "yes" : undefined)} />
        Dashboard
      </label>
    </header>
  );
}
