// The spellings of a URL: as the crawl stores it, as rules see it, and as people read it.
import { data } from "./page_data.js";

const ESCAPE = /%[0-9a-f]{2}/gi;
// One character in UTF-8 beyond ASCII.
const WIDE = /%[CD].%[89AB].|%E.(?:%[89AB].){2}|%F[0-7](?:%[89AB].){3}/.source;
const READABLE = new RegExp(`${WIDE}|%(?:2[027]|3[CE]|5[B-E]|60|7[B-D]|25(?![0-9A-Fa-f]{2}))`, "g");

export const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function decoded(escapes) {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return escapes;
  }
}

function respelled(text) {
  if (text.length === 1) return `%${text.charCodeAt(0).toString(16).toUpperCase()}`;
  return /^[\w.~-]$/.test(decoded(text)) ? decoded(text) : text.toUpperCase();
}

const allRespelled = (text) => text.replace(/%[0-9a-f]{2}|[%[\]\\^`{|}"<> ]/gi, respelled);

// As `normal_route` in urls/routes.py, for the fragment of a parsed URL.
function normalRoute(hash) {
  const route = allRespelled(`#${hash.split("#")[1] ?? ""}`).replace(/\?$/, "");
  return /^#!?\/./.test(route) ? route : "";
}

// As `normalize` in urls/normal.py, and then the route. It is null for all but web URLs.
export function normalize(text) {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return null;
  const url = new URL(text);
  const host = url.hostname.replace(/\.+$/, "") + (url.port && `:${url.port}`);
  const rest = allRespelled(url.pathname + url.search) + normalRoute(url.hash);
  return `${url.protocol}//${host}${rest}`;
}

// As `readable` in urls/normal.py: without the escapes that do not change the URL's structure.
export const readable = (url) =>
  url.includes("%") ? url.replace(ESCAPE, respelled).replace(READABLE, decoded) : url;

// Only the hosts that the crawl met can be decoded: a browser has no function for it.
export const withUnicodeHost = (url) =>
  url.replace(/(?<=^https?:\/\/)[^/:]*xn--[^/:]*/, (host) => data.unicodeHosts[host] ?? host);

// For display. Characters that cannot be seen stay escaped, so that they hide nothing.
export const legible = (url) =>
  readable(withUnicodeHost(url))
    .toWellFormed()
    .replace(/(?! )[\p{C}\p{Z}\p{DI}]| $/gu, encodeURIComponent);

// For comparing what a person types with a URL: no escapes, letter case or curly apostrophes.
export function folded(text) {
  if (!/[^ -$&-~]|xn--/.test(text)) return text.toLowerCase();
  const plain = readable(withUnicodeHost(text)).replace(ESCAPE, decoded);
  return plain.normalize("NFKC").replaceAll("’", "'").toLowerCase();
}

const strippedName = data.stripParams
  .map((name) => name.replace(/^[?&]+|=+$/g, "").split("*").map(literally).join("[^=&;/]*"))
  .join("|") || "(?!)";
const STRIPPED_IN_QUERY = new RegExp(`^(?:${strippedName})(?:=|$)`, "i");
const STRIPPED_IN_PATH = new RegExp(`;(?:${strippedName})=[^;/]*`, "gi");

function withParams(url, change) {
  if (url.includes("#")) return url.split("#").map((part) => withParams(part, change)).join("#");
  const [place, ...query] = url.split("?");
  const params = change(query.join("?").split("&").filter(Boolean));
  return params.length ? `${place}?${params.join("&")}` : place;
}

// Without the parameters that the crawl removes, such as utm_source.
export const stripped = (url) =>
  withParams(url, (params) => params.filter((param) => !STRIPPED_IN_QUERY.test(param)))
    .replace(/(?<=^|#)[^?#]*/g, (place) => place.replace(STRIPPED_IN_PATH, ""));

const nameOf = (param) => param.split("=")[0];
const byName = (a, b) => (nameOf(a) > nameOf(b)) - (nameOf(a) < nameOf(b));

// The same for URLs that the crawl takes for one page.
export const identity = (url) =>
  /[?;]/.test(url) ? withParams(stripped(url), (params) => params.sort(byName)) : url;
