// What a cell shows on request: its compiled SQL, and its fence's options.
import { useEffect } from "preact/hooks";
import { api } from "../api";
import { Editor } from "../editor/Editor";
import { useAction } from "../hooks";
import { Button, Dialog, ErrorBox, Loading } from "../ui";
import type { Block } from "./blocks";
import type { Desk } from "./desk";

interface Props {
  desk: Desk;
  cell: Block;
  onClose: () => void;
}

const OPTIONS = {
  sql: [["connection", "Where it runs. Left empty, that is where its tables are."]],
  lua: [["timeout", "Such as 30s."], ["memory", "Such as 512MB."]],
} as const;

export function CompiledSql({ desk, cell, onClose }: Props) {
  const compiled = useAction<{ sql: string; notices: string[] }>();
  useEffect(() => compiled.run((signal) => api.get("notebook/sql", { path: desk.draft.path, cell: cell.name }, signal)), []);
  return (
    <Dialog title={`Compiled SQL of ${cell.name}`} onClose={onClose} wide>
      <ErrorBox error={compiled.error} />
      {compiled.running && <Loading />}
      {compiled.data && <div class="card compiled-sql"><Editor language="sql" label="Compiled SQL" value={compiled.data.sql} readOnly /></div>}
      {compiled.data?.notices.map((notice) => <p key={notice} class="muted">{notice}</p>)}
    </Dialog>
  );
}

export function CellOptions({ desk, cell, onClose }: Props) {
  return (
    <Dialog title={`Options of ${cell.name}`} onClose={onClose} actions={<Button kind="primary" onClick={onClose}>Done</Button>}>
      <div class="fields">
        {OPTIONS[cell.kind === "lua" ? "lua" : "sql"].map(([name, help]) => (
          <label key={name} class="field">
            {name}
            <input value={cell.options[name] ?? ""} onInput={(event) => desk.setOption(cell, name, event.currentTarget.value.trim() || undefined)} />
            <small>{help}</small>
          </label>
        ))}
      </div>
    </Dialog>
  );
}
