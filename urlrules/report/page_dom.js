// The page's building blocks. Crawled text enters them only as text nodes.
import { TONES, toneOf } from "./page_data.js";
import { legible } from "./page_urls.js";

export function element(tagName, className, ...children) {
  const made = document.createElement(tagName);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, label, onClick) {
  const made = element("button", className, label);
  made.addEventListener("click", onClick);
  return made;
}

export const number = new Intl.NumberFormat("en").format;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const code = (text) => element("code", "", text);
export const heading = (text) => element("h3", "", text);
export const paragraph = (...words) => element("p", "", ...words);
export const note = (...words) => element("p", "muted", ...words);
export const tag = (reason) => element("span", `tag ${toneOf(reason)}`, reason);
export const tonesIn = (counts) => TONES.map((tone) => [tone, counts[tone]]).filter(([, n]) => n);
export const countsText = (counts) =>
  tonesIn(counts).map(([tone, n]) => `${number(n)} ${tone}`).join(", ");

export function link(url) {
  if (!/^https?:\/\//.test(url)) return code(url);
  return Object.assign(element("a", "", code(legible(url))), { href: url });
}

// Text to paste, with its Copy button.
export function setting(label, value) {
  const text = code(value);
  const copy = button("", "Copy", () => {
    getSelection().selectAllChildren(text);
    // The Clipboard API is missing on a report served over plain http.
    if (document.execCommand("copy")) copy.textContent = "Copied";
  });
  return element("div", "setting", element("div", "", element("span", "muted", label), text), copy);
}

const BATCH = 500;

// Draw the first items into `container`, and return the button that draws more.
export function drawInBatches(container, items, first, drawItem) {
  const more = button("more", "", () => extend(BATCH));
  function extend(count) {
    const from = container.childElementCount;
    container.append(...items.slice(from, from + count).map(drawItem));
    const left = items.length - container.childElementCount;
    more.textContent = `Show ${number(Math.min(left, BATCH))} more`;
    more.hidden = !left;
  }
  extend(first);
  return more;
}
