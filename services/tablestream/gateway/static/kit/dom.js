// Builds elements, and brings a part of the page up to date. A string is always text: nothing here parses markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("p.note", {title: "…"}, "text", child)`. Attributes may be left out, and null or false stands for nothing. */
export const h = (name, ...rest) => build((tag) => document.createElement(tag), name, rest);

/** The same for SVG. */
export const s = (name, ...rest) => build((tag) => document.createElementNS(SVG, tag), name, rest);

function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const node = create(tag);
  const { key, class: more, ...attributes } = rest[0]?.constructor === Object ? rest.shift() : {};
  const className = [...classes, ...[more].flat(Infinity)].filter(Boolean).join(" ");
  if (className) node.setAttribute("class", className);
  node.key = key;
  node.handlers = {};
  for (const [attribute, value] of Object.entries(attributes)) {
    if (attribute.startsWith("on")) node[attribute] = node.handlers[attribute] = value;
    else if (value != null && value !== false) node.setAttribute(attribute, value === true ? "" : value);
  }
  node.append(...nodes(rest));
  return node;
}

// What is left out keeps its place, so that its neighbours are still recognised when it appears.
const nodes = (children) =>
  children.flat(Infinity).map((child) => {
    if (child instanceof Node) return child;
    return child == null || child === false ? document.createComment("") : document.createTextNode(child);
  });

/** Gives `parent` these children. Elements with the same place, tag and `key` stay, with their focus and input. */
export function patch(parent, ...children) {
  const [old, wanted] = [[...parent.childNodes], nodes(children)];
  wanted.forEach((node, index) => {
    const kept = old[index];
    if (!kept) parent.append(node);
    else if (kept.nodeName !== node.nodeName || kept.key !== node.key) kept.replaceWith(node);
    else if (kept instanceof Element) update(kept, node);
    else if (kept.data !== node.data) kept.data = node.data;
  });
  for (const node of old.slice(wanted.length)) node.remove();
}

function update(kept, node) {
  for (const name of kept.getAttributeNames()) {
    if (!node.hasAttribute(name) && name !== "open") kept.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
  }
  for (const name in { ...kept.handlers, ...node.handlers }) kept[name] = node.handlers[name] ?? null;
  kept.handlers = node.handlers;
  patch(kept, ...node.childNodes);
}
