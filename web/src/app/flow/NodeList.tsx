import { Status } from "../runs/parts";
import { Empty } from "../ui";
import type { FlowNode } from "./graph";
import type { Standing } from "./useFlow";

interface Props {
  nodes: FlowNode[];
  standingOf: (node: FlowNode) => Standing;
  selected?: FlowNode;
  addressOf: (node: FlowNode) => string;
}

export function NodeList({ nodes, standingOf, selected, addressOf }: Props) {
  if (nodes.length === 0) return <Empty title="Nothing matches" />;
  return (
    <div class="listing node-list">
      <table aria-label="Recipes and sources">
        <thead>
          <tr><th>Name</th><th>State</th><th>Kind</th><th>Note</th><th>Tags</th></tr>
        </thead>
        <tbody>
          {nodes.map((node) => {
            const { state, note } = standingOf(node);
            return (
              <tr key={node.id} aria-current={node === selected}>
                <th scope="row"><a class="whole-row" href={addressOf(node)}>{node.name}</a></th>
                <td><Status status={state} /></td>
                <td class="muted">{node.kind}</td>
                <td class="wraps">{note}</td>
                <td class="muted">{node.recipe?.tags.join(", ")}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
