// The list of broken links: each URL that failed, its status, and the pages that link to it.
import { data, nodes, pagesLinkingTo } from "./page_data.js";
import { counted, drawInBatches, element, link, note, paragraph } from "./page_dom.js";

// Where a URL was found: every page that links to it if those are known, or else its referrer.
export function* whereFound(node, shownAtFirst) {
  const pages = pagesLinkingTo(node);
  if (pages.length) {
    const list = element("ul", "urls");
    yield paragraph(`Linked from ${counted(pages.length, "page")}:`);
    yield list;
    yield drawInBatches(list, pages, shownAtFirst, (page) => element("li", "", link(page)));
  } else if (node.referrer) {
    yield paragraph("Found on ", link(node.referrer));
  }
}

function drawBrokenLink(node) {
  const { status, detail } = node.outcome;
  const cause = status ? [element("span", "tag failed", status)] : [];
  if (detail !== `HTTP ${status}`) cause.push(note(detail));
  const cells = [[link(node.url)], cause, whereFound(node, 5)];
  return element("tr", "", ...cells.map((content) => element("td", "", ...content)));
}

// A leading apostrophe keeps a spreadsheet from running the cell as a formula.
function csvCell(text) {
  const inert = data.formulaOpeners.includes(text[0]) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

function saveCsv(broken) {
  const records = broken.flatMap((node) => {
    const { status, detail } = node.outcome;
    const pages = node.linkedFrom ? pagesLinkingTo(node) : [node.referrer ?? ""];
    return pages.map((page) => [node.url, String(status || ""), detail, page]);
  });
  const lines = [["url", "status", "detail", "found_on"], ...records].map(
    (cells) => `${cells.map(csvCell).join(",")}\r\n`,
  );
  // Without a byte order mark, Excel does not read the file as UTF-8.
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("")}`], { type: "text/csv" }));
  Object.assign(element("a"), { href, download: "broken-links.csv" }).click();
}

export function showBrokenLinks() {
  const section = document.getElementById("broken");
  const linkCount = (node) => node.linkedFrom?.length ?? 0;
  const broken = nodes.filter((node) => node.outcome?.reason === "failed");
  broken.sort((a, b) => linkCount(b) - linkCount(a));
  section.hidden = !broken.length;
  section.querySelector(".muted").textContent = counted(broken.length, "URL");
  section.querySelector("button").addEventListener("click", () => saveCsv(broken));
  const more = drawInBatches(section.querySelector("tbody"), broken, 20, drawBrokenLink);
  section.querySelector(".card").append(more);
}
