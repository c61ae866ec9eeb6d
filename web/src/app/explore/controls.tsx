import { Button } from "../ui";

interface ChoiceProps<T> {
  id?: string;
  label: string;
  /** The text of an option for "", if there is to be one. */
  blank?: string;
  value: T | "";
  options: readonly T[];
  text?: (option: T) => string;
  onChange: (option: T) => void;
}

/** A value that came with the address is among the options too. */
export function Choice<T extends string>({ id, label, blank, value, options, text = String, onChange }: ChoiceProps<T>) {
  const all = value === "" || options.includes(value) ? options : [...options, value];
  /** In a closed list these keys would choose at once, before the user has seen the options. */
  function open(event: KeyboardEvent): void {
    if (value !== "" || !/^(ArrowDown|\w)$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    (event.currentTarget as HTMLSelectElement).showPicker();
  }
  return (
    <select id={id} aria-label={label} value={value} onKeyDown={"showPicker" in HTMLSelectElement.prototype ? open : undefined} onChange={(event) => onChange(event.currentTarget.value as T)}>
      {blank !== undefined && <option value="">{blank}</option>}
      {all.map((option) => <option key={option} value={option}>{text(option)}</option>)}
    </select>
  );
}

/** Items that can each be removed. */
export function Chips<T>({ items, text, onChange }: { items: T[]; text: (item: T) => string; onChange?: (items: T[]) => void }) {
  return (
    <ul class="explore-chips">
      {items.map((item, i) => (
        <li key={i}>
          <span>{text(item)}</span>
          {onChange && <Button small kind="quiet" icon="close" label={`Remove ${text(item)}`} onClick={() => onChange(items.filter((other) => other !== item))} />}
        </li>
      ))}
    </ul>
  );
}
