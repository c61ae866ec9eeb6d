// Shows the HTML that the server makes of Markdown. It is parsed apart from the page, and only
// these elements and attributes are made anew from it.
import "./prose.css";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";

const TAGS = new Set("p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code em strong del hr br table thead tbody tr th td".split(" "));

function rebuild(node: Node): ComponentChild {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : null;
  const children = [...node.childNodes].map(rebuild);
  const href = node.getAttribute("href") ?? "";
  if (node.localName === "a" && /^(https?|mailto):/i.test(href)) {
    return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  if (node.localName === "input") return h("input", { type: "checkbox", disabled: true, checked: node.hasAttribute("checked") });
  if (!TAGS.has(node.localName)) return children;
  return h(node.localName, { start: node.getAttribute("start"), "data-align": node.getAttribute("align") }, children);
}

export function Prose({ html }: { html: string }) {
  const content = useMemo(() => rebuild(new DOMParser().parseFromString(html, "text/html").body), [html]);
  return <div class="prose">{content}</div>;
}
