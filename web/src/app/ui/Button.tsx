import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./Icon";

interface Props {
  kind?: "primary" | "quiet" | "danger";
  type?: "button" | "submit";
  icon?: IconName;
  /** The name of a button that has only an icon. */
  label?: string;
  title?: string;
  small?: boolean;
  /** Ignores clicks but, unlike `disabled`, keeps the focus. */
  busy?: boolean;
  disabled?: boolean;
  pressed?: boolean;
  onClick?: (event: MouseEvent) => void;
  children?: ComponentChildren;
}

export function Button({ kind, type = "button", icon, label, title, small, busy, disabled, pressed, onClick, children }: Props) {
  const classes = ["button", kind, small && "small", children === undefined && "square"].filter(Boolean).join(" ");
  const click = busy ? (event: MouseEvent) => event.preventDefault() : onClick;
  return (
    <button type={type} class={classes} title={title ?? label} aria-label={label} aria-busy={busy} aria-pressed={pressed} disabled={disabled} onClick={click}>
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
