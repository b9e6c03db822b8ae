// Finding URLs: those that hold some text, the one that was pasted, and those near a missing one.
import { data, nodes } from "./page_data.js";
import { folded, identity, literally, normalize } from "./page_urls.js";

const NEAREST = 5;
// A fragment that names no page of its own. A route such as "#/guide" does.
const ANCHOR = /(?<=.)#(?!!?\/.).*/;

const foldedUrl = (node) => (node.folded ??= folded(node.url));

// Also the same for http and https, with and without www., a final slash or an index file.
const looseForm = (foldedText) =>
  identity(foldedText)
    .replace(/#!?\/$/, "")
    .replace(/^https?:\/\/(www\.)?/, "")
    .replace(/\/(index\.\w+)?(?=\?|$)/, "");
const looseUrl = (node) => (node.loose ??= looseForm(foldedUrl(node)));

// A test for the nodes whose URL holds the text. A space also stands for "+", "-" or "_".
export function holding(text) {
  const wanted = folded(text.replace(ANCHOR, ""));
  const pattern = new RegExp(literally(wanted).replaceAll(" ", "[ +_-]"));
  return (node) => pattern.test(foldedUrl(node)) || node.url.includes(text);
}

// The URL that the text stands for, if any. It may lack its scheme, or be a path or
// a route on the main host.
export function pastedUrl(text) {
  const site = nodes[0]?.treeRule ? nodes[0].url : null;
  if (/^(\/(?!\/)|#!?\/)/.test(text)) return site && normalize(site + text.replace(/^\//, ""));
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

let referrers;

// A start URL is read for its links even if no include matches it, and is then some URL's referrer.
function wentUnread(node) {
  referrers ??= new Set(nodes.map((it) => it.referrer));
  return data.blockingReasons.includes(node.outcome?.reason) && !referrers.has(node.url);
}

function sharedStart(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

// The skipped URLs on the same host whose links went unread, and so may hide the way to this one.
// Nearest is the one that shares the most path segments with it, then has the fewest others, and
// then shares the most characters.
export function nearestSkipped(url) {
  const wanted = looseForm(folded(url));
  const wantedSegments = wanted.split(/[/?]/);
  const near = nodes.filter(wentUnread).flatMap((node) => {
    const segments = looseUrl(node).split(/[/?]/);
    const shared = sharedStart(segments, wantedSegments);
    const characters = sharedStart(looseUrl(node), wanted);
    return shared ? { node, shared, others: segments.length - shared, characters } : [];
  });
  near.sort((a, b) => b.shared - a.shared || a.others - b.others || b.characters - a.characters);
  return near.slice(0, NEAREST).map(({ node }) => node);
}
