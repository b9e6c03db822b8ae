// The panel for a selected entry: what became of it, what would help, and the rules that name it.
import { whereFound } from "./page_broken.js";
import { data, hasChildren, nodes } from "./page_data.js";
import {
  code, countsText, element, heading, link, note, paragraph, setting, tag,
} from "./page_dom.js";

const REASONS_ADVISED = 3;

export function* describeOutcome({ reason, rule, detail }) {
  yield paragraph(tag(reason), " ", detail);
  if (rule) yield paragraph("Rule: ", code(rule));
}

export function* describe(node) {
  yield element("div", "", node.ownRule || node.treeRule ? link(node.url) : code(node.url));
  if (node.outcome) {
    yield* describeOutcome(node.outcome);
    yield* whereFound(node, 10);
  }
  if (hasChildren(node) && node.counts) yield note(`${countsText(node.counts)} here and below`);
  const { advice, paste } = node.outcome ?? {};
  if (advice) {
    yield heading("What would help");
    yield paragraph(advice);
    if (paste) yield setting("Add", paste.join(node.url));
  }
  const below = firstOfEachReason(node);
  yield* rulesFor(node, below);
  yield* helpBelow(node, below);
}

// For each verdict that the filter shows under the node, the first node that has it.
function firstOfEachReason(node) {
  const first = new Map();
  for (let i = node.index + 1; nodes[i]?.level > node.level; i++) {
    const { outcome, matches } = nodes[i];
    if (matches && !first.has(outcome.reason)) first.set(outcome.reason, nodes[i]);
  }
  return first;
}

function* rulesFor(node, below) {
  if (!node.ownRule && !node.treeRule) return;
  const rule = (label, list, pieces) =>
    setting(label, data.optionNames[list] + pieces.join(node.url));
  const what = node.level ? "this directory" : "this host";
  yield heading("Rules");
  if (node.ownRule) {
    yield rule("Leave out this URL alone", "exclude", node.ownRule);
    if (hasChildren(node) && node.outcome.reason === "kept") {
      yield rule("Follow its links, but do not keep it", "index_exclude", node.ownRule);
    }
  }
  if (!node.treeRule) return;
  yield rule(`Leave out ${what} and all under it`, "exclude", node.treeRule);
  if (data.hasIncludes && below.has("not-included")) {
    yield rule(`Include ${what} and all under it`, "include", node.treeRule);
  } else if (below.has("kept")) {
    const replacing = data.hasIncludes ? ", in place of your includes" : "";
    yield rule(`Crawl only ${what}${replacing}`, "include", node.treeRule);
  }
}

function* helpBelow(node, below) {
  const advised = [...below.values()].filter(
    ({ outcome }) => outcome.advice && outcome.advice !== node.outcome?.advice,
  );
  if (advised.length) yield heading("What would help further down");
  for (const { outcome, url } of advised.slice(0, REASONS_ADVISED)) {
    yield paragraph(tag(outcome.reason), " ", outcome.advice);
    // The include for one URL down there is no answer for the directory.
    const isForOneUrl = ["not-included", "not-indexed"].includes(outcome.reason);
    if (outcome.paste && !isForOneUrl) yield setting("Add", outcome.paste.join(url));
  }
}
