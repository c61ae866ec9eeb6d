interface Props<T> {
  label: string;
  tabs: readonly T[];
  current: T;
  onChange: (tab: T) => void;
}

const STEPS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

/** A row of tabs, each known by its title. The caller shows the current one's content. */
export function Tabs<T extends string>({ label, tabs, current, onChange }: Props<T>) {
  function move(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (!step) return;
    const index = (tabs.indexOf(current) + step + tabs.length) % tabs.length;
    event.preventDefault();
    onChange(tabs[index] ?? current);
    (event.currentTarget as HTMLElement).querySelectorAll("button")[index]?.focus();
  }
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {tabs.map((tab) => (
        <button key={tab} type="button" role="tab" aria-selected={tab === current} tabIndex={tab === current ? 0 : -1} onClick={() => onChange(tab)}>{tab}</button>
      ))}
    </div>
  );
}
