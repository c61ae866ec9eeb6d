// One open notebook: its bar, its blocks and the pane of tables.
import { useEffect, useMemo, useState } from "preact/hooks";
import { Editor } from "../editor/Editor";
import { useKey, useWindowEvent } from "../hooks";
import { encodePath, useTitle } from "../router";
import { useSession } from "../session";
import { TablesPane } from "../tables/TablesPane";
import { useCatalog } from "../tables/catalog";
import { Button, ErrorBox, Loading } from "../ui";
import { BlockList } from "./BlockList";
import { ChangedOnDisk, LeaveGuard } from "./Warnings";
import { isCell } from "./blocks";
import { Desk } from "./desk";
import { type Draft, openDraft } from "./draft";
import { useRelations } from "./relations";
import { Runner } from "./runner";
import { useStore } from "./store";

const CHECK_MS = 2000;
const REMARK_MS = 12_000;

function useDesk(path: string): Desk {
  const { user, role } = useSession();
  const desk = useMemo(() => {
    const draft = openDraft(user, path);
    return new Desk(draft, new Runner(draft, role === null));
  }, []);
  const { draft, runner } = desk;
  const { version } = useStore(draft);
  useStore(runner);
  useStore(desk);

  const check = () => void (document.hidden || draft.check());
  useWindowEvent("focus", check);
  useEffect(() => {
    void draft.check();
    const timer = setInterval(check, CHECK_MS);
    return () => {
      clearInterval(timer);
      runner.cancel();
    };
  }, []);
  useEffect(() => runner.nextRound(), [version]);
  return desk;
}

function Bar({ desk: { draft, runner, blocks }, showsTables, onToggleTables }: { desk: Desk; showsTables: boolean; onToggleTables: () => void }) {
  const hasDashboard = blocks.some(({ options }) => (options.dashboard ?? "no") !== "no");
  return (
    <header class="toolbar notebook-bar">
      <Button kind="quiet" icon="pane" label="Show the tables" pressed={showsTables} onClick={onToggleTables} />
      <h1><a href="/notebooks">Notebooks</a> / {draft.path}</h1>
      <span class="muted" role="status">{draft.isUnsaved ? "Not saved" : draft.state.version && "Saved"}</span>
      <span class="spacer" />
      {hasDashboard && <a class="button quiet" href={`/dashboards/${encodePath(draft.path)}`}>Open dashboard</a>}
      <Button disabled={!draft.isUnsaved} onClick={() => void draft.save()}>Save</Button>
      {runner.state.busy.size > 0 ? <Button icon="stop" onClick={() => runner.cancel()}>Cancel</Button> : <Button kind="primary" icon="play" disabled={!blocks.some(isCell)} onClick={() => runner.run()}>Run all</Button>}
    </header>
  );
}

/** A file that does not parse is edited as text. */
function WholeText({ draft }: { draft: Draft }) {
  const { blocks: [block], fault } = draft.state;
  if (!block || !fault) return null;
  const mark = fault.line && !draft.isUnsaved ? { message: fault.message, line: fault.line } : undefined;
  return (
    <div class="fields">
      <ErrorBox error={fault} />
      <p class="muted">The file is shown as text until this is mended and saved.</p>
      <div class="card whole-text"><Editor language="text" label="The notebook's text" value={block.text} error={mark} onChange={(text) => draft.change(block.id, { text })} /></div>
    </div>
  );
}

function Remark({ desk }: { desk: Desk }) {
  const { remark } = desk.state;
  useEffect(() => {
    const timer = setTimeout(() => desk.set({ remark: undefined }), REMARK_MS);
    return () => clearTimeout(timer);
  }, [remark]);
  return <div role="status">{remark && <div class="card remark">{remark.text}{remark.canUndo && <Button small onClick={() => desk.restore()}>Undo</Button>}</div>}</div>;
}

/** After a run of many cells, the one that failed may be out of sight. */
function Failures({ desk }: { desk: Desk }) {
  const failed = desk.blocks.filter(({ id }) => desk.runner.state.outcomes.get(id)?.failure?.isOwn);
  if (failed.length === 0) return null;
  return <div class="card failures">Failed: {failed.map((cell) => <button key={cell.id} type="button" class="link" onClick={() => desk.focus(cell)}>{cell.name}</button>)}</div>;
}

export function NotebookEditor({ path }: { path: string }) {
  const desk = useDesk(path);
  const { draft, runner } = desk;
  const { version, fault, rival, readError, saveError } = draft.state;
  const catalog = useCatalog();
  const relations = useRelations(desk, catalog.data);
  const [showsTables, setShowsTables] = useState(() => matchMedia("(min-width: 60rem)").matches);
  const tables = useMemo(() => <TablesPane catalog={catalog} onInsert={(text, table) => desk.insert(text, table.sql)} />, [catalog.data, catalog.error]);

  useTitle(`${draft.isUnsaved ? "• " : ""}${path}`);
  useKey("z", () => desk.restore());
  useWindowEvent("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || !(event.ctrlKey || event.metaKey)) return;
    if (event.key === "s") void draft.save();
    else if (event.key === "Enter" && event.shiftKey) runner.run();
    else return;
    event.preventDefault();
  });

  return (
    <div class="notebook">
      <Bar desk={desk} showsTables={showsTables} onToggleTables={() => setShowsTables(!showsTables)} />
      {showsTables && tables}
      <div class="notebook-main">
        <div class="notebook-alerts">
          {rival && <ChangedOnDisk desk={desk} />}
          <ErrorBox error={readError ?? (saveError?.id === undefined ? saveError?.problem : undefined) ?? runner.state.error} />
          {runner.state.notices.map((notice, i) => <p key={i} class="muted">{notice}</p>)}
        </div>
        <div class="notebook-scroll">
          <div class="notebook-blocks">
            {version === undefined ? !readError && <Loading /> : fault ? <WholeText draft={draft} /> : <BlockList desk={desk} relations={relations} />}
          </div>
        </div>
        <div class="notebook-foot"><Remark desk={desk} /><Failures desk={desk} /></div>
      </div>
      <LeaveGuard draft={draft} />
    </div>
  );
}
