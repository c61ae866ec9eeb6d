// The app's screens, in the order of the navigation. The first that the user may see is the home.
import type { ComponentType } from "preact";
import { DashboardsScreen } from "./dashboards/DashboardsScreen";
import { EXPLORE_SHORTCUTS, ExploreScreen } from "./explore/ExploreScreen";
import { FlowScreen, flowShortcuts } from "./flow/FlowScreen";
import { NotebooksScreen } from "./notebooks/NotebooksScreen";
import { NOTEBOOK_SHORTCUTS } from "./notebooks/keys";
import { QueryScreen } from "./query/QueryScreen";
import { RunsScreen } from "./runs/RunsScreen";
import { SchedulesScreen } from "./runs/SchedulesScreen";
import type { Right } from "./session";

export interface Screen {
  path: string;
  title: string;
  right?: Right;
  /** It is in the navigation only if the user may read an event store. */
  needsEvents?: boolean;
  /** For the list of shortcuts: ["Mod S", "Save"]. */
  shortcuts?: [keys: string, effect: string][];
  /** `rest` is what follows the path and a slash, decoded: "3" in /runs/3, and "" in /runs. */
  component: ComponentType<{ rest: string }>;
}

export const screens: Screen[] = [
  { path: "/flow", title: "Flow", shortcuts: flowShortcuts, component: FlowScreen },
  { path: "/runs", title: "Runs", component: RunsScreen },
  { path: "/schedules", title: "Schedules", component: SchedulesScreen },
  { path: "/query", title: "Query", component: QueryScreen },
  { path: "/notebooks", title: "Notebooks", right: "edit", shortcuts: NOTEBOOK_SHORTCUTS, component: NotebooksScreen },
  { path: "/dashboards", title: "Dashboards", component: DashboardsScreen },
  { path: "/explore", title: "Explore", needsEvents: true, shortcuts: EXPLORE_SHORTCUTS, component: ExploreScreen },
];
