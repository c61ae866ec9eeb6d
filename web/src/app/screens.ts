// The app's screens, in the order of the navigation. The first that the user may see is the home.
import type { ComponentType } from "preact";
import { QueryScreen } from "./query/QueryScreen";
import type { Right } from "./session";

export interface Screen {
  path: string;
  title: string;
  right?: Right;
  /** For the list of shortcuts: ["Mod S", "Save"]. */
  shortcuts?: [keys: string, effect: string][];
  /** `rest` is what follows the path and a slash, decoded: "3" in /runs/3, and "" in /runs. */
  component: ComponentType<{ rest: string }>;
}

export const screens: Screen[] = [
  { path: "/query", title: "Query", component: QueryScreen },
];
