// The pane beside the flow: one node, what can be done with it, and a tab for each of its sides.
import { useState } from "preact/hooks";
import { NodeLink, Status } from "../runs/parts";
import { useCan } from "../session";
import { Button, Tabs } from "../ui";
import { Checks, Sample, Schema } from "./DatasetTabs";
import { Profile } from "./Profile";
import { LastRun, Source } from "./RecipeTabs";
import { DIRECTIONS, type Direction, type FlowNode, placeOf } from "./graph";
import type { Standing } from "./useFlow";

export interface BuildRequest {
  targets?: string[];
  only?: boolean;
  downstream?: boolean;
  force?: boolean;
}

const SCOPES: Record<string, BuildRequest> = {
  "with upstream": {},
  "only this": { only: true },
  "and downstream": { downstream: true },
};
const DATASET_TABS = { Rows: Sample, Schema, Profile, Checks };
const RECIPE_TABS = { Source, "Last run": LastRun };
const TABS = { ...DATASET_TABS, ...RECIPE_TABS };
type Tab = keyof typeof TABS;
const MAX_LINKS = 12;

interface Props {
  node: FlowNode;
  standing: Standing;
  version?: string;
  focus?: Direction;
  isBusy: boolean;
  onFocus: (direction: Direction) => void;
  onBuild: (request: BuildRequest) => void;
  onClose: () => void;
}

function BuildControls({ node, isBusy, onBuild }: Props) {
  const [scope, setScope] = useState("with upstream");
  const [force, setForce] = useState(false);
  const request = { targets: [node.name], force, ...(node.recipe ? SCOPES[scope] : { downstream: true }) };
  return (
    <div class="toolbar">
      <Button icon="play" busy={isBusy} onClick={() => onBuild(request)}>{node.recipe ? "Build" : "Build downstream"}</Button>
      {node.recipe && (
        <select aria-label="What to build" value={scope} onChange={(event) => setScope(event.currentTarget.value)}>
          {Object.keys(SCOPES).map((name) => <option key={name}>{name}</option>)}
        </select>
      )}
      <label title="Build even what is fresh"><input type="checkbox" checked={force} onChange={() => setForce(!force)} /> Force</label>
    </div>
  );
}

function Neighbours({ node, focus, onFocus }: Props) {
  return (
    <dl class="facts neighbours">
      {DIRECTIONS.filter((direction) => node[direction].length).map((direction) => (
        <>
          <dt>{direction === "upstream" ? "Reads" : "Feeds"}</dt>
          <dd>
            {node[direction].slice(0, MAX_LINKS).map(({ id, name }) => <NodeLink key={id} id={id}>{name}</NodeLink>)}
            {node[direction].length > MAX_LINKS && <span class="muted">and {node[direction].length - MAX_LINKS} more</span>}
          </dd>
          <dd><Button kind="quiet" small pressed={focus === direction} onClick={() => onFocus(direction)}>Show {direction}</Button></dd>
        </>
      ))}
    </dl>
  );
}

export function Details(props: Props) {
  const { node, standing, version, onClose } = props;
  const canBuild = useCan("build");
  const [chosenTab, setTab] = useState<Tab>("Rows");
  const [chosenOutput, setOutput] = useState("");
  const tabs = (Object.keys(canBuild ? TABS : DATASET_TABS) as Tab[]).filter((tab) => node.recipe ?? !(tab === "Checks" || tab in RECIPE_TABS));
  const tab = tabs.includes(chosenTab) ? chosenTab : "Rows";
  const dataset = node.datasets.find(({ name }) => name === chosenOutput) ?? node.datasets[0];
  const description = node.recipe?.description ?? dataset?.description;
  const subject = tab in RECIPE_TABS ? node.name : (dataset?.name ?? "");
  const Content = TABS[tab];
  return (
    <aside class="details" aria-label={`Details of ${node.name}`}>
      <header>
        <div class="toolbar">
          <h2>{node.name}</h2>
          <Status status={standing.state} />
          <span class="spacer" />
          <Button kind="quiet" small icon="close" label="Close the details" onClick={onClose} />
        </div>
        <p class="muted">{[node.recipe && `${node.kind} recipe`, dataset && placeOf(dataset), ...(node.recipe?.tags.map((tag) => `#${tag}`) ?? [])].filter(Boolean).join(" · ")}</p>
        {description && <p>{description}</p>}
        {node.recipe && canBuild && <p class="note" data-state={standing.state}>{standing.note}</p>}
        <Neighbours {...props} />
        {canBuild && <BuildControls {...props} />}
        {node.datasets.length > 1 && (
          <select aria-label="Output" value={dataset?.name} onChange={(event) => setOutput(event.currentTarget.value)}>
            {node.datasets.map(({ name }) => <option key={name}>{name}</option>)}
          </select>
        )}
      </header>
      <Tabs label="Details" tabs={tabs} current={tab} onChange={setTab} />
      <div class="tab-content" role="tabpanel" aria-label={tab}>
        <Content key={[subject, version, standing.run, standing.state === "running"].join()} name={subject} />
      </div>
    </aside>
  );
}
