// Building the page. Text only ever becomes text nodes: nothing here parses HTML.

const SVG = "http://www.w3.org/2000/svg";

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replace the children of a node. Lists are flattened, and `false` and `null` are left out. */
export function fill(node, ...children) {
  const parts = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) parts.append(child);
  node.replaceChildren(parts);
  return node;
}

/** An attribute that is a function listens for the event of its name. */
export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(SVG, tag), attributes, children);

/** A drawing from the server, which has built it from checked shapes. */
export function drawing(markup) {
  return document.importNode(new DOMParser().parseFromString(markup, "image/svg+xml").documentElement, true);
}

const shownIn = new WeakMap();

/** Fill a node only when its data has changed, so that a reader's selection and scrolling stay. */
export function fillOnChange(node, data, make) {
  const text = JSON.stringify(data);
  if (shownIn.get(node) === text) return;
  shownIn.set(node, text);
  const scrolled = node.querySelector(".scroll")?.scrollLeft;
  fill(node, make());
  if (scrolled) node.querySelector(".scroll")?.scrollTo(scrolled, 0);
}

export function table(name, headings, rows) {
  const heading = ([words, kind]) => html("th", { scope: "col", class: kind }, words);
  const head = html("thead", {}, html("tr", {}, headings.map(heading)));
  return html("div", { class: "scroll" }, html("table", { class: name }, head, html("tbody", {}, rows)));
}

/** The address of a page: all of it is in the fragment, so any host can serve it. */
export function address(path, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== ""));
  return `#/${path}${String(query) && `?${query}`}`;
}
