import { Editor } from "../editor/Editor";
import type { Language } from "../editor/languages";
import { useGet } from "../hooks";
import { ErrorText, Status } from "../runs/parts";
import { Age, Await, Empty, formatDuration } from "../ui";

interface RecipeDetails {
  declaration: { file: string; line: number; text: string | null } | null;
  script: { file: string; text: string } | null;
  last: { run: number; started_at: string; status: string; seconds: number; error: string | null; sql?: string } | null;
}

const LANGUAGES: Partial<Record<string, Language>> = { lua: "lua", sql: "sql", md: "markdown" };

function Code({ title, language, text }: { title: string; language?: Language; text: string }) {
  return (
    <section>
      <h3 class="muted mono">{title}</h3>
      <div class="card code"><Editor readOnly language={language ?? "text"} label={title} value={text.trimEnd()} /></div>
    </section>
  );
}

export function Source({ name }: { name: string }) {
  return (
    <Await loaded={useGet<RecipeDetails>(`recipes/${name}`)}>
      {({ declaration, script }) => (
        <div class="scrolls stack">
          {declaration && (declaration.text === null
            ? <p class="muted">It is declared at {declaration.file}:{declaration.line}, by code that is not its alone.</p>
            : <Code title={`${declaration.file}:${declaration.line}`} language="lua" text={declaration.text} />)}
          {script && <Code title={script.file} language={LANGUAGES[script.file.split(".").at(-1) ?? ""]} text={script.text} />}
        </div>
      )}
    </Await>
  );
}

export function LastRun({ name }: { name: string }) {
  return (
    <Await loaded={useGet<RecipeDetails>(`recipes/${name}`)}>
      {({ last }) => last ? (
        <div class="scrolls stack">
          <p class="toolbar">
            <a href={`/runs/${last.run}`}>Run {last.run}</a>
            <Status status={last.status} />
            <span class="muted"><Age time={last.started_at} /> · {formatDuration(last.seconds)}</span>
          </p>
          <ErrorText text={last.error} />
          {last.sql && <Code title="SQL" language="sql" text={last.sql} />}
        </div>
      ) : <Empty title="It has not run lately" />}
    </Await>
  );
}
