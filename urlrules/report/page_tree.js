// The site tree. Only the rows in view exist as elements.
import { hasChildren, nodes, toneOf } from "./page_data.js";
import { countsText, element, tag, tonesIn } from "./page_dom.js";
import { legible } from "./page_urls.js";

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;

// It sends a "choose" event, with the node as its detail, when the reader selects one.
export const tree = document.getElementById("tree");
const rows = document.getElementById("rows");

let visible = [];
export let selected = null;

// Show and count only the URLs that pass the test, or all if there is none. Return those URLs.
export function narrow(test) {
  for (const node of nodes) {
    node.matches = Boolean(node.outcome) && (!test || test(node));
    node.counts = null;
  }
  const matching = nodes.filter((node) => node.matches);
  for (const node of matching) {
    const tone = toneOf(node.outcome.reason);
    for (let above = node; above; above = above.parent) {
      (above.counts ??= { kept: 0, skipped: 0, failed: 0 })[tone]++;
    }
  }
  for (const node of nodes) node.open = Boolean(test);
  // The first host is open, and so is each directory that holds all the URLs of the one above it.
  for (const node of test ? [] : nodes) {
    if (node.level !== node.index || countsText(node.counts) !== countsText(nodes[0].counts)) break;
    node.open = true;
  }
  tree.scrollTop = 0;
  layOut();
  return matching;
}

function layOut() {
  visible = [];
  let closedAt = Infinity;
  for (const node of nodes) {
    if (node.level > closedAt || !node.counts) continue;
    closedAt = node.open ? Infinity : node.level;
    node.position = visible.push(node) - 1;
  }
  rows.style.height = `${visible.length * ROW_HEIGHT}px`;
}

function draw() {
  const first = Math.floor(tree.scrollTop / ROW_HEIGHT);
  const last = first + Math.ceil(tree.clientHeight / ROW_HEIGHT);
  const inView = visible.slice(Math.max(0, first - SPARE_ROWS), last + SPARE_ROWS);
  if (selected && !inView.includes(selected)) inView.push(selected);
  rows.replaceChildren(...inView.map(drawRow));
}

function drawRow(node) {
  const row = element("div", "row", element("span", "twist"));
  row.append(element("span", "name", legible(node.name)));
  const tones = tonesIn(node.counts);
  if (tones.length === 1) row.classList.add(tones[0][0]);
  if (node.matches) row.append(tag(node.outcome.reason));
  if (hasChildren(node)) {
    const bar = element("span", "bar");
    for (const [tone, count] of tones) bar.appendChild(element("span", tone)).style.flex = count;
    row.append(element("span", "muted", countsText(node.counts)), bar);
    row.ariaExpanded = node.open;
  }
  row.id = `node-${node.index}`;
  row.dataset.index = node.index;
  row.role = "treeitem";
  row.ariaLevel = node.level + 1;
  row.ariaSelected = node === selected;
  row.style.setProperty("--level", node.level);
  row.style.top = `${node.position * ROW_HEIGHT}px`;
  row.style.height = `${ROW_HEIGHT}px`;
  return row;
}

// Select a node that the filter shows, or none, and bring it into view.
export function select(node) {
  selected = node;
  if (node) {
    for (let above = node.parent; above; above = above.parent) above.open = true;
    if (visible[node.position] !== node) layOut();
    const top = node.position * ROW_HEIGHT;
    tree.scrollTop = Math.min(top, Math.max(tree.scrollTop, top + ROW_HEIGHT - tree.clientHeight));
    tree.setAttribute("aria-activedescendant", `node-${node.index}`);
  } else {
    tree.removeAttribute("aria-activedescendant");
  }
  draw();
}

function choose(node) {
  select(node);
  tree.dispatchEvent(new CustomEvent("choose", { detail: node }));
}

function setOpen(node, open) {
  node.open = open;
  layOut();
  choose(node);
}

function move(steps) {
  choose(visible[Math.max(0, Math.min(visible.length - 1, selected.position + steps))]);
}

const screenful = () => Math.floor(tree.clientHeight / ROW_HEIGHT) - 1;
const KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => move(screenful()),
  PageUp: () => move(-screenful()),
  End: () => move(Infinity),
  Home: () => move(-Infinity),
  ArrowRight: (node) => hasChildren(node) && (node.open ? move(1) : setOpen(node, true)),
  ArrowLeft: (node) =>
    hasChildren(node) && node.open ? setOpen(node, false) : choose(node.parent ?? node),
  Enter: (node) => setOpen(node, !node.open),
  " ": (node) => setOpen(node, !node.open),
};

tree.addEventListener("keydown", (event) => {
  if (!visible.length || !(event.key in KEYS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (selected) KEYS[event.key](selected);
  else choose(visible[0]);
});
tree.addEventListener("click", ({ target }) => {
  const node = nodes[target.closest(".row")?.dataset.index];
  if (!node) return;
  // A first click on an open directory is a question about it, and leaves it open.
  const toggles = node === selected || target.matches(".twist");
  setOpen(node, toggles ? !node.open : true);
});
tree.addEventListener("scroll", draw);
new ResizeObserver(draw).observe(tree);
