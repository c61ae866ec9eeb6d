// A question's filters, and the form for another, which suggests the field's commonest values.
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { useAction } from "../hooks";
import { Button } from "../ui";
import type { Exploring } from "./Answer";
import { Chips, Choice } from "./controls";
import { Inquiry } from "./inquiry";
import { TESTS, type Test, addressOf } from "./question";
import { type Field, fieldOf } from "./schema";
import { rangeSql } from "./sql";
import { itemsOf, tokenOfText } from "./values";

const SUGGESTIONS = 100;

async function suggest(inquiry: Inquiry, field: Field): Promise<string[]> {
  const groups = await inquiry.groups([field.name], { columns: ["count(*)"], where: [rangeSql(inquiry.question)], limit: SUGGESTIONS });
  const tokens = groups.flatMap((group) => group.tokens);
  if (!field.types.includes("list")) return tokens;
  return [...new Set(tokens.flatMap((token) => itemsOf(token)?.map((item) => tokenOfText(item, field)) ?? [token]))];
}

function NewFilter({ exploring: { table, question, change }, field, onDone }: { exploring: Exploring; field: Field; onDone: () => void }) {
  const [test, setTest] = useState<Test>(field.types.includes("list") ? "has" : "=");
  const [value, setValue] = useState("");
  const suggestions = useAction<string[]>();
  const id = useId();
  useLayoutEffect(() => suggestions.run((signal) => suggest(new Inquiry(table, question, signal), field)), [addressOf(question)]);

  function add(event: Event): void {
    event.preventDefault();
    change({ filters: [...question.filters, [field.name, test, value.trim()]] });
    onDone();
  }

  return (
    <form class="explore-row" onSubmit={add} onKeyDown={(event) => event.key === "Escape" && onDone()}>
      <Choice label="Test" value={test} options={TESTS} onChange={setTest} />
      <input aria-label="Value" placeholder="Value" list={id} required autocomplete="off" spellcheck={false} value={value} onInput={(event) => setValue(event.currentTarget.value)} />
      <datalist id={id}>{suggestions.data?.map((token) => <option key={token} value={token} />)}</datalist>
      <Button type="submit" icon="check" label="Add the filter" />
    </form>
  );
}

export function Filters({ exploring }: { exploring: Exploring }) {
  const { table, question, change } = exploring;
  const [name, setName] = useState("");
  const id = useId();
  function close(): void {
    setName("");
    document.getElementById(id)?.focus();
  }
  return (
    <fieldset>
      <legend>Filters</legend>
      <Chips items={question.filters} text={(filter) => filter.join(" ")} onChange={(filters) => change({ filters })} />
      <Choice id={id} label="Filter by" blank="Add a filter…" value={name} options={table.fields.map((field) => field.name).filter((each) => each !== "time")} onChange={setName} />
      {name && <NewFilter key={name} exploring={exploring} field={fieldOf(table, name)} onDone={close} />}
    </fieldset>
  );
}
