// Finding URLs: those that hold some text, the one that was pasted, and those near a missing one.
import { data, nodes } from "./page_data.js";
import { folded, identity, literally, normalize } from "./page_urls.js";

const NEAREST = 5;

const foldedUrl = (node) => (node.folded ??= folded(node.url));

// Also the same for http and https, with and without www., a final slash or an index file.
const looseForm = (foldedText) =>
  identity(foldedText).replace(/^https?:\/\/(www\.)?/, "").replace(/\/(index\.\w+)?(?=\?|$)/, "");
const looseUrl = (node) => (node.loose ??= looseForm(foldedUrl(node)));

// A test for the nodes whose URL holds the text. A space also stands for "+", "-" or "_".
export function holding(text) {
  const wanted = folded(text.replace(/(?<=.)#.*/, ""));
  const pattern = new RegExp(literally(wanted).replaceAll(" ", "[ +_-]"));
  return (node) => pattern.test(foldedUrl(node)) || node.url.includes(text);
}

// The URL that the text stands for, if any. It may lack its scheme, or be a path on the main host.
export function pastedUrl(text) {
  const site = nodes[0]?.treeRule ? nodes[0].url : null;
  if (/^\/(?!\/)/.test(text)) return site && normalize(site + text.slice(1));
  const host = text.split("/")[0].toLowerCase();
  const known = nodes.find((node) => !node.level && foldedUrl(node).endsWith(`//${host}/`));
  if (known) return normalize(`${known.url.split(":")[0]}://${text}`);
  return normalize(/^[^\s:/]+\.[a-z]+(:\d+)?\//i.test(text) ? `https://${text}` : text);
}

// The `node` of a normalized URL if it was discovered, and its `twins`: other spellings that were.
export function lookUp(url) {
  const loose = looseForm(folded(url));
  const twins = nodes.filter((node) => node.outcome && looseUrl(node) === loose);
  const stored = (node) => normalize(node.url) ?? node.url;
  const node =
    twins.find((twin) => stored(twin) === url) ??
    twins.find((twin) => identity(stored(twin)) === identity(url));
  return { node, twins };
}

const hostOf = (url) => looseForm(folded(url)).split(/[/?]/)[0];

// The tree's roots for the URL's host, over http and https and with or without www.
export function rootsOf(url) {
  const host = hostOf(url);
  return nodes.filter((node) => !node.level && looseUrl(node) === host);
}

// The skipped URLs on the same host whose links went unread, and so may hide the way to this one.
// Nearest is the one that shares the most path segments with it, and then has the fewest others.
export function nearestSkipped(url) {
  const segmentsOf = (loose) => loose.split(/[/?]/);
  const wanted = segmentsOf(looseForm(folded(url)));
  const nearest = [];
  for (const node of nodes) {
    if (!data.blockingReasons.includes(node.outcome?.reason)) continue;
    const segments = segmentsOf(looseUrl(node));
    let shared = 0;
    while (shared < segments.length && segments[shared] === wanted[shared]) shared++;
    if (!shared) continue;
    const others = segments.length - shared;
    const place = nearest.findLastIndex((it) => (it.shared - shared || others - it.others) >= 0) + 1;
    if (place === NEAREST) continue;
    nearest.splice(place, 0, { node, shared, others });
    nearest.length = Math.min(nearest.length, NEAREST);
  }
  return nearest.map(({ node }) => node);
}
