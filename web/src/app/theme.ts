// Light or dark: the system's choice, until the user makes another.
import { useState } from "preact/hooks";
import { useWindowEvent } from "./hooks";

type Theme = "light" | "dark";

const KEY = "roux.theme";
const CHANGED = "roux:theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = (): Theme => (systemIsDark.matches ? "dark" : "light");
const currentTheme = () => (localStorage.getItem(KEY) as Theme | null) ?? systemTheme();

function apply(): void {
  document.documentElement.dataset.theme = currentTheme();
  dispatchEvent(new Event(CHANGED));
}

export function followTheme(): void {
  apply();
  systemIsDark.addEventListener("change", apply);
}

export function toggleTheme(): void {
  const next = currentTheme() === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  apply();
}

export function useTheme(): Theme {
  const [theme, setTheme] = useState(currentTheme);
  useWindowEvent(CHANGED, () => setTheme(currentTheme()));
  return theme;
}
