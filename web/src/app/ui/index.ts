// The parts that all screens share.
import "./ui.css";

export { Button } from "./Button";
export { Chart } from "./Chart";
export { DataTable } from "./DataTable";
export { Dialog } from "./Dialog";
export { ErrorBox } from "./ErrorBox";
export { Icon, type IconName } from "./Icon";
export { Tabs } from "./Tabs";
export { Age, formatAge, formatCount, formatCoverage, formatDuration } from "./format";
export { Badge, Empty, Keys, Loading, type Tone, Await } from "./marks";
