import type { Screen } from "../screens";
import { Dialog, Keys } from "../ui";

type Shortcut = [keys: string, effect: string];

const IN_EDITOR: Shortcut[] = [
  ["Mod Enter", "Run"],
  ["Ctrl Space", "Complete a name"],
  ["Mod Shift F", "Format the SQL"],
  ["Mod /", "Comment lines out, or in"],
  ["Mod F", "Find and replace"],
  ["Esc Tab", "Leave the editor"],
];

function Group({ title, shortcuts }: { title: string; shortcuts: Shortcut[] }) {
  return (
    <section>
      <h3 class="caption">{title}</h3>
      <dl>{shortcuts.map(([keys, effect]) => <div key={keys}><dt>{effect}</dt><dd><Keys keys={keys} /></dd></div>)}</dl>
    </section>
  );
}

export function Shortcuts({ screens, onClose }: { screens: Screen[]; onClose: () => void }) {
  const moves = screens.map(({ title }, i): Shortcut => [String(i + 1), `Go to ${title}`]);
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose} wide>
      <div class="shortcuts">
        <Group title="Anywhere" shortcuts={[...moves, ["/", "Search"], ["?", "Show this list"]]} />
        <Group title="In an editor" shortcuts={IN_EDITOR} />
        {screens.map(({ title, shortcuts }) => shortcuts && <Group key={title} title={title} shortcuts={shortcuts} />)}
      </div>
    </Dialog>
  );
}
