// The panel for a URL that the crawl never discovered.
import { data } from "./page_data.js";
import { button, code, element, heading, link, note, paragraph, setting, tag } from "./page_dom.js";
import { describeOutcome } from "./page_panel.js";
import { nearestSkipped, rootsOf } from "./page_search.js";
import { legible, stripped } from "./page_urls.js";
import { verdictOn } from "./page_verdict.js";

// `twins` are other spellings of the URL that were discovered. `goTo` shows one node in the tree.
export function* describeMissing(url, twins, goTo) {
  function list(id, listed) {
    const opener = (node) => button("", code(legible(node.url)), () => goTo(node));
    const item = (node) => element("li", "", opener(node), " ", tag(node.outcome.reason));
    return Object.assign(element("ul", "urls", ...listed.map(item)), { id });
  }

  yield element("div", "", link(url));
  yield paragraph(tag("never discovered"), " Nothing that the crawl followed led to it.");
  if (!rootsOf(url).length) {
    yield paragraph("Nor did it meet any other URL on this host, which may be outside its scope.");
  }
  if (twins.length) {
    yield heading("Discovered in another spelling");
    yield list("twins", twins.slice(0, 5));
  }

  yield heading("What the rules make of it");
  const ruling = Object.assign(element("div"), { id: "ruling", ariaBusy: true });
  verdictOn(url).then((verdict) => {
    ruling.append(...describeVerdict(url, verdict));
    ruling.ariaBusy = false;
  });
  yield ruling;

  yield heading("Nearest skipped URLs");
  const nearest = nearestSkipped(url);
  if (nearest.length) {
    yield note("Their links were not read, so the way to it may lead through one of them.");
    yield list("nearest", nearest);
  } else {
    yield note(
      "No skipped page on its host hides it. ",
      `Give it as a start URL, or give ${data.optionNames.sitemap} a sitemap that lists it.`,
    );
  }
  yield* askCommandLine(url);
}

function* describeVerdict(url, { outcome, doubt }) {
  if (doubt) {
    yield paragraph(`This page cannot tell: ${doubt}. The command below can.`);
  } else if (outcome.reason === "kept") {
    yield paragraph(element("span", "tag kept", "allowed"), " No rule refuses this URL.");
    yield note("This page cannot tell if the scope, robots.txt, a limit or the response would.");
  } else {
    yield* describeOutcome(outcome);
    yield paragraph(outcome.advice);
    // A quote or a comma would have to be escaped, which is left to options/spelling.py.
    const fits = outcome.paste?.length === 1 || !/[',]/.test(url);
    if (outcome.paste && fits) yield setting("Add", outcome.paste.join(stripped(url)));
  }
}

function* askCommandLine(url) {
  const { name, options } = data.command;
  const command = `urlrules ${name} '${url.replaceAll("'", "'\\''")}' ${options ?? ""}`.trim();
  const label = name === "why" ? "For the full answer" : "To check it against the rules";
  yield setting(options === null ? `${label}, add your rule options to` : label, command);
}
