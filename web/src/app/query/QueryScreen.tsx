import { Editor } from "../editor/Editor";

export function QueryScreen() {
  return <Editor language="sql" label="SQL" value="" />;
}
