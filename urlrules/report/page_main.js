// Keeps the search box, the verdict filter, the tree and the panel in step.
import { showBrokenLinks } from "./page_broken.js";
import { nodes } from "./page_data.js";
import { counted, note } from "./page_dom.js";
import { describeMissing } from "./page_missing.js";
import { describe } from "./page_panel.js";
import { holding, lookUp, pastedUrl } from "./page_search.js";
import { narrow, select, selected, tree } from "./page_tree.js";

const [siteSection, panel, search, verdictBox, foundCount] = [
  "site", "panel", "search", "verdict", "found",
].map((id) => document.getElementById(id));

function answer(...content) {
  panel.replaceChildren(...content);
  panel.scrollTop = 0;
}

function showNode(node) {
  select(node);
  answer(...describe(node));
}

function applyFilter() {
  const text = search.value.trim();
  const verdict = verdictBox.value;
  const url = pastedUrl(text);
  const { node: exact, twins } = url ? lookUp(url) : {};
  const holdsText = holding(text);
  const passes = (node) =>
    (!verdict || node.outcome.reason === verdict) && (!text || node === exact || holdsText(node));
  const filtering = Boolean(text || verdict);
  const matching = narrow(filtering ? passes : null);
  foundCount.textContent = filtering ? `${counted(matching.length, "URL")} found` : "";

  select(null);
  // Text without a scheme is a question about one URL only if no URL holds it.
  const isHeld = () => nodes.some((node) => node.outcome && holdsText(node));
  const isOneUrl = url && (/^https?:/i.test(text) || !isHeld());
  if (exact?.matches) showNode(exact);
  else if (exact && isOneUrl) answer(note("The filter hides this URL."), ...describe(exact));
  else if (isOneUrl) answer(...describeMissing(url, twins, goTo));
  else if (matching.length) showNode(filtering ? matching[0] : nodes[0]);
  else if (filtering) answer(note("No discovered URL matches. Paste a whole URL to ask about it."));
  else answer(note("No URL to show."));
}

function goTo(node) {
  search.value = node.url;
  verdictBox.value = "";
  onFilter();
}

// In a narrow window the panel lies under the tree, and may be off screen.
function revealAnswer() {
  const { top, height } = panel.getBoundingClientRect();
  const isBelowTree = top >= tree.getBoundingClientRect().bottom;
  const isCutOff = top + Math.min(height, innerHeight / 2) > innerHeight;
  if (isBelowTree && isCutOff) siteSection.scrollIntoView();
}

// Kept in the history entry, so that Back returns to the same view.
function remember() {
  history.replaceState({ text: search.value, verdict: verdictBox.value, url: selected?.url }, "");
}

function restore({ text = "", verdict = "", url }) {
  search.value = text;
  verdictBox.value = verdict;
  // After a reload, the file may be that of a later crawl, which lacks this verdict.
  if (verdictBox.selectedIndex < 0) verdictBox.value = "";
  applyFilter();
  const node = url && nodes.find((it) => it.counts && it.url === url);
  if (node) showNode(node);
}

function onFilter() {
  applyFilter();
  revealAnswer();
  remember();
}

search.addEventListener("input", onFilter);
verdictBox.addEventListener("change", onFilter);
tree.addEventListener("choose", ({ detail: node }) => {
  answer(...describe(node));
  revealAnswer();
});
document.addEventListener("click", remember);
restore(history.state ?? {});
showBrokenLinks();
