// The site tree. Only the rows in view exist as elements, and crawled text only as text nodes.

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;
const TONES = ["kept", "skipped", "failed"];

const [tree, rows, panel, search, verdict, found] = [
  "tree", "rows", "panel", "search", "verdict", "found",
].map((id) => document.getElementById(id));
const data = JSON.parse(document.getElementById("data").textContent);
const nodes = readNodes();

// The first host is open, and so is each directory that holds all the URLs of the one above it.
const openAtFirst = nodes.findIndex(
  (node, i) => node.level !== i || String(node.counts) !== String(nodes[0].counts),
);

let visible = [];
let selected = null;

function readNodes() {
  const trail = [];
  return data.nodes.map(([level, name, rule, outcome, referrer, counts], index) => {
    const parent = trail[level - 1];
    // An entry that no rule can name, such as a mailto: link, carries its whole URL.
    const url = (parent && parent.rule ? parent.url : "") + name;
    return (trail[level] = {
      index, level, name, parent, url, counts,
      rule: data.shared[rule],
      outcome: data.shared[outcome],
      referrer: data.shared[referrer],
    });
  });
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const number = new Intl.NumberFormat("en").format;
const toneOf = (reason) => (TONES.includes(reason) ? reason : "skipped");
const tag = (reason) => element("span", `tag ${toneOf(reason)}`, reason);
const tonesIn = (counts) => TONES.map((tone, i) => [tone, counts[i]]).filter(([, n]) => n);
const countsText = (counts) => tonesIn(counts).map(([tone, n]) => `${number(n)} ${tone}`).join(", ");

// Escaped letters of other scripts are shown as letters, unless that would hide something.
function readable(text) {
  return text.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => {
    const bytes = Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16));
    const letters = new TextDecoder().decode(bytes);
    return /^[\p{L}\p{M}\p{N}]+$/u.test(letters) ? letters : escapes;
  });
}

function applyFilter() {
  const wanted = search.value.trim().toLowerCase();
  const filtering = Boolean(wanted || verdict.value);
  let matches = 0;
  for (const node of nodes) {
    node.shown = !filtering;
    node.open = node.index < openAtFirst;
    if (!filtering || !node.outcome) continue;
    if (verdict.value && node.outcome[0] !== verdict.value) continue;
    node.searchText ??= (node.url.includes("%") ? `${node.url} ${readable(node.url)}` : node.url)
      .toLowerCase();
    if (!node.searchText.includes(wanted)) continue;
    matches++;
    node.shown = true;
    for (let above = node.parent; above; above = above.parent) above.shown = above.open = true;
  }
  found.textContent = filtering ? `${number(matches)} URL${matches === 1 ? "" : "s"} found` : "";
  tree.scrollTop = 0;
  layOut();
  select(visible[0]);
}

function layOut() {
  visible = [];
  let closedAt = Infinity;
  for (const node of nodes) {
    if (node.level > closedAt || !node.shown) continue;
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

const hasChildren = (node) => nodes[node.index + 1]?.parent === node;

function drawRow(node) {
  const row = element("div", "row", element("span", "twist"));
  row.append(element("span", "name", readable(node.name)));
  if (hasChildren(node)) {
    const tones = tonesIn(node.counts);
    if (tones.length === 1) row.classList.add(tones[0][0]);
    const bar = element("span", "bar");
    for (const [tone, count] of tones) bar.appendChild(element("span", tone)).style.flex = count;
    row.append(element("span", "muted", countsText(node.counts)), bar);
    row.ariaExpanded = node.open;
  } else {
    row.classList.add(toneOf(node.outcome[0]));
    row.append(tag(node.outcome[0]));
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

function select(node) {
  selected = node;
  if (node) {
    const top = node.position * ROW_HEIGHT;
    tree.scrollTop = Math.min(top, Math.max(tree.scrollTop, top + ROW_HEIGHT - tree.clientHeight));
    tree.setAttribute("aria-activedescendant", `node-${node.index}`);
  } else {
    tree.removeAttribute("aria-activedescendant");
  }
  draw();
  panel.replaceChildren(...(node ? describe(node) : [element("p", "muted", "No URL to show.")]));
}

function setOpen(node, open) {
  node.open = open;
  layOut();
  select(node);
}

function link(url) {
  const text = element("code", "", url);
  if (!/^https?:\/\//.test(url)) return text;
  return Object.assign(element("a", "", text), { href: url });
}

function* describe(node) {
  yield element("div", "", node.rule ? link(node.url) : element("code", "", node.url));
  if (hasChildren(node)) yield element("p", "muted", `${countsText(node.counts)} here and below`);
  if (node.outcome) {
    const [reason, rule, detail] = node.outcome;
    yield element("p", "", tag(reason), " ", detail);
    if (rule) yield element("p", "", "Rule: ", element("code", "", rule));
    if (node.referrer) yield element("p", "", "Found on ", link(node.referrer));
  }
  if (node.rule) yield* suggest(node);
}

function reasonsUnder(node) {
  const reasons = new Map();
  for (let i = node.index; i === node.index || nodes[i]?.level > node.level; i++) {
    const outcome = nodes[i].outcome;
    if (outcome) reasons.set(outcome[0], outcome[1]);
  }
  return reasons;
}

function* suggest(node) {
  const [text, thenUrl] = node.rule;
  const rule = thenUrl ? text + node.url : text;
  const reasons = reasonsUnder(node);
  const what = !node.counts ? "this URL" : node.level ? "this directory" : "this host";
  const note = (...words) => element("p", "muted", ...words);

  yield element("h3", "", `Include or exclude ${what}`);
  yield setting("Add to include, or to exclude", rule);
  if (!data.hasIncludes) yield note("As the first include, it would leave out all else.");
  if (reasons.has("off-site")) {
    yield note("Includes do not widen the crawl's scope.");
    yield setting("To include it, add to allowed_domains", new URL(node.url).hostname);
  }
  if (reasons.has("excluded")) {
    const exclude = element("code", "", reasons.get("excluded") ?? "the exclude");
    yield note("An exclude beats every include: to include it, also remove or narrow ", exclude, ".");
  }
  if (reasons.has("extension")) yield note("To include skipped file types, change skip_extensions.");
  if (reasons.has("not-indexed")) yield note("What is kept also depends on index_include and index_exclude.");
  if (reasons.has("not-included") && data.hasIncludeGroups) {
    yield note("The includes on one part of the URL, such as dir: or file:, must be satisfied too.");
  }
}

function setting(label, value) {
  const code = element("code", "", value);
  const copy = element("button", "", "Copy");
  copy.addEventListener("click", () => {
    getSelection().selectAllChildren(code);
    // The Clipboard API is missing on a report served over plain http.
    if (document.execCommand("copy")) copy.textContent = "Copied";
  });
  return element("div", "setting", element("div", "", element("span", "muted", label), code), copy);
}

function move(steps) {
  select(visible[Math.max(0, Math.min(visible.length - 1, selected.position + steps))]);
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
    hasChildren(node) && node.open ? setOpen(node, false) : select(node.parent ?? node),
  Enter: (node) => setOpen(node, !node.open),
  " ": (node) => setOpen(node, !node.open),
};

tree.addEventListener("keydown", (event) => {
  if (!selected || !(event.key in KEYS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key](selected);
});
tree.addEventListener("click", ({ target }) => {
  const node = nodes[target.closest(".row")?.dataset.index];
  if (!node) return;
  // A first click on an open directory is a question about it, and leaves it open.
  const toggles = node === selected || target.matches(".twist");
  setOpen(node, toggles ? !node.open : true);
});
tree.addEventListener("scroll", draw);
search.addEventListener("input", applyFilter);
verdict.addEventListener("change", applyFilter);
applyFilter();
