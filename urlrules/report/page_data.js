// The crawl, unpacked from what page_data.py wrote into the page.

export const data = JSON.parse(document.getElementById("data").textContent);
export const TONES = ["kept", "skipped", "failed"];
export const toneOf = (reason) => (TONES.includes(reason) ? reason : "skipped");

const outcomes = new Map();

// `paste`, like a node's rules, is the pieces of text that go around the URL.
export function outcomeAt(index) {
  if (!outcomes.has(index)) {
    const [reason, rule, detail, status, advice, paste] = data.shared[index];
    outcomes.set(index, { reason, rule, detail, status, advice, paste });
  }
  return outcomes.get(index);
}

function readNodes() {
  const trail = [];
  return data.nodes.map((packed, index) => {
    const [level, name, outcome, referrer, ownRule, treeRule, linkedFrom] = packed;
    const parent = trail[level - 1];
    return (trail[level] = {
      index, level, name, parent, linkedFrom,
      // An entry that no rule can name, such as a mailto: link, carries its whole URL.
      url: (parent?.treeRule ? parent.url : "") + name,
      outcome: outcome ? outcomeAt(outcome) : null,
      referrer: data.shared[referrer],
      ownRule: data.shared[ownRule],
      treeRule: data.shared[treeRule],
    });
  });
}

// Every host, directory and file, each followed by all that is under it.
export const nodes = readNodes();
export const hasChildren = (node) => nodes[node.index + 1]?.parent === node;
export const pagesLinkingTo = (node) => (node.linkedFrom ?? []).map((index) => data.shared[index]);
