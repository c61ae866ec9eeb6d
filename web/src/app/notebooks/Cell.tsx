// A SQL, Lua or chart cell in the editor.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { download } from "../api";
import { Editor, type EditorHandle } from "../editor/Editor";
import { markInSql } from "../editor/marks";
import { useAction } from "../hooks";
import { Badge, Button, ErrorBox } from "../ui";
import type { BlockProps } from "./BlockList";
import { CellOptions, CompiledSql } from "./CellDialogs";
import { CellHeader } from "./CellHeader";
import { ChartForm } from "./ChartForm";
import { ResultMarks, ResultView } from "./ResultView";
import type { Desk } from "./desk";
import { editorKeys } from "./keys";
import type { CellFailure } from "./runner";
import { parseSpec } from "./spec";

const PLACEHOLDERS: Partial<Record<string, string>> = { sql: "SELECT … FROM a table, or another cell", lua: "return …" };

/** The error stands at the cell that caused it, and the others point there. */
function FailureView({ desk, failure }: { desk: Desk; failure: CellFailure }) {
  if (!failure.isOwn) {
    const goThere = () => desk.focus(desk.blocks.find(({ name }) => name === failure.cell));
    return <p class="result-note">It did not run, as <button type="button" class="link" onClick={goThere}>{failure.cell}</button> failed.</p>;
  }
  return <ErrorBox error={{ ...failure.error, message: messageOf(failure), file: null, line: failure.line }} />;
}

const messageOf = ({ error }: CellFailure) => error.message.replace(/^cell "\w+": /, "");

function markOf(failure: CellFailure | undefined, text: string) {
  if (!failure?.line || !failure.isOwn || failure.text !== text) return undefined;
  return { line: failure.line, ...markInSql(`${text}\n`, failure.error), message: messageOf(failure) };
}

/** It reads its snapshot only while it `isNear` the window. */
export function Cell(props: BlockProps & { isNear: boolean }) {
  const { desk, block: cell, outcome = {}, isBusy, round, relations, focus, isNear } = props;
  const { result, failure } = outcome;
  const editor = useRef<EditorHandle>(null);
  const source = useRef<HTMLDivElement>(null);
  const [dialog, setDialog] = useState<"sql" | "options">();
  const spec = useMemo(() => (cell.kind === "chart" ? parseSpec(cell.text) : undefined), [cell.kind, cell.text]);
  const [wantsSpec, setWantsSpec] = useState(!spec);
  const csv = useAction();
  const showsForm = spec && !wantsSpec;
  const isReading = outcome.round !== undefined && !outcome.state;
  const close = () => setDialog(undefined);

  useEffect(() => {
    if (isNear) void desk.runner.look(cell.id);
  }, [isNear, round]);
  useLayoutEffect(() => {
    if (focus?.isEditing) (editor.current ?? source.current?.querySelector("select"))?.focus();
  }, [focus]);
  useLayoutEffect(() => {
    const handle = editor.current;
    return () => {
      if (desk.editor === handle) desk.editor = null;
    };
  }, []);

  const saveCsv = () => csv.run(async (signal) => {
    if (await desk.draft.save()) await download(`${cell.name}.csv`, "notebook/csv", { path: desk.draft.path, cell: cell.name }, signal);
  });

  return (
    <div class="card cell" aria-busy={isBusy}>
      <CellHeader desk={desk} cell={cell} isBusy={isBusy}>
        {cell.kind === "sql" && <Button kind="quiet" small onClick={() => editor.current?.format()}>Format</Button>}
        {cell.kind === "sql" && <Button kind="quiet" small onClick={() => void desk.draft.save().then((isSaved) => isSaved && setDialog("sql"))}>Compiled SQL</Button>}
        {cell.kind !== "chart" && <Button kind="quiet" small onClick={() => setDialog("options")}>Options</Button>}
        {cell.kind === "chart" && <Button kind="quiet" small pressed={!showsForm} disabled={!spec} title="Edit the Vega-Lite spec" onClick={() => setWantsSpec(!wantsSpec)}>Spec</Button>}
      </CellHeader>
      <div class="cell-source" ref={source} onFocusIn={() => cell.kind === "sql" && (desk.editor = editor.current)}>
        {showsForm ? <ChartForm desk={desk} cell={cell} spec={spec} relations={relations} /> : (
          <Editor handle={editor} language={cell.kind === "sql" || cell.kind === "lua" ? cell.kind : "json"} label={`Source of ${cell.name}`}
            value={cell.text} placeholder={PLACEHOLDERS[cell.kind]} relations={relations} error={markOf(failure, cell.text)} keys={editorKeys(desk, cell)}
            onChange={(text) => desk.draft.change(cell.id, { text })} onRun={() => desk.run(cell)} />
        )}
      </div>
      {failure && <FailureView desk={desk} failure={failure} />}
      <ErrorBox error={csv.error} />
      {result && !failure && <ResultView name={cell.name} result={result} />}
      {!failure && (
        <footer>
          {isBusy && <><span class="spinner" />Running…</>}
          {!isBusy && result && <>{result.summary} · <ResultMarks result={result} isOutdated={result.is_outdated || outcome.text !== cell.text} /></>}
          {!isBusy && !result && (outcome.state === "no access" ? <Badge title="Your role could not run the saved result's SQL">no access</Badge> : !isReading && "Not run yet")}
          <span class="spacer" />
          {(result?.table ?? result?.chart) && <Button kind="quiet" small icon="download" title="Download all its rows" busy={csv.running} onClick={saveCsv}>CSV</Button>}
        </footer>
      )}
      {dialog === "sql" && <CompiledSql desk={desk} cell={cell} onClose={close} />}
      {dialog === "options" && <CellOptions desk={desk} cell={cell} onClose={close} />}
    </div>
  );
}
