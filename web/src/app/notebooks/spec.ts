// Reading and changing single settings of a Vega-Lite spec. The text is edited in place, so all
// else in it, and its layout, stay as they were written.
import { applyEdits, modify } from "jsonc-parser";

export type Path = string[];
type Value = string | number | boolean | null | undefined;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined unless it is one plot, which is all that a form can describe. */
export function parseSpec(text: string): object | undefined {
  try {
    const spec: unknown = JSON.parse(text);
    const isComposed = (key: string) => /^(layer|facet|repeat|[hv]?concat)$/.test(key);
    return isObject(spec) && !Object.keys(spec).some(isComposed) ? spec : undefined;
  } catch {
    return undefined;
  }
}

export function valueAt(spec: unknown, path: Path): unknown {
  return path.reduce((part, key) => (isObject(part) ? part[key] : undefined), spec);
}

/** A mark and a title are each a text, or an object that has it as `member`. */
export function shorthandPath(spec: object, key: string, member: string): Path {
  return isObject(valueAt(spec, [key])) ? [key, member] : [key];
}

/** Undefined removes the setting, and then any object that it leaves empty. */
export function withValue(text: string, path: Path, value: Value | Record<string, unknown>): string {
  const spec: unknown = JSON.parse(text);
  const parentPath = path.slice(0, -1);
  const parent = valueAt(spec, parentPath);
  if (value === undefined && valueAt(spec, path) === undefined) return text;
  if (value === undefined && parentPath.length > 0 && Object.keys(parent ?? {}).length === 1) {
    return withValue(text, parentPath, undefined);
  }
  if (!isObject(parent)) return withValue(text, parentPath, { [path.at(-1) ?? ""]: value });
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol: "\n" };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/** A channel with neither a field nor a count draws nothing, so it goes whole. */
export function withChannelValue(text: string, channel: string, key: string, value: Value): string {
  const path = ["encoding", channel];
  const changed = withValue(text, [...path, key], value);
  const now = valueAt(JSON.parse(changed), path);
  const drawsNothing = valueAt(now, ["field"]) === undefined && valueAt(now, ["aggregate"]) !== "count";
  return value === undefined && drawsNothing && ["field", "aggregate"].includes(key) ? withValue(changed, path, undefined) : changed;
}

/** A pie has an angle and colours where other marks have axes, so its fields move across. */
export function withMark(text: string, mark: string): string {
  const spec = JSON.parse(text) as object;
  const path = shorthandPath(spec, "mark", "type");
  const moves = mark === "arc" ? { y: "theta", x: "color" } : valueAt(spec, path) === "arc" ? { theta: "y", color: "x" } : {};
  let changed = withValue(text, path, mark);
  for (const [from, to] of Object.entries(moves) as [string, string][]) {
    const channel = valueAt(spec, ["encoding", from]);
    if (!isObject(channel) || valueAt(spec, ["encoding", to])) continue;
    changed = withValue(withValue(changed, ["encoding", to], channel), ["encoding", from], undefined);
  }
  return changed;
}
