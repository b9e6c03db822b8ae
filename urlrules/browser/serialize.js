// The document as it is shown, with open shadow roots in place.
() => {
  const inert = document.implementation.createHTMLDocument();
  const flatten = node => {
    const copy = inert.importNode(node, false);
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    // The content of <noscript> is raw text, which would come out escaped.
    const own = node.localName === "noscript" ? [] : (node.shadowRoot || node).childNodes;
    for (const child of slotted.length ? slotted : own) copy.appendChild(flatten(child));
    return copy;
  };
  const root = document.documentElement;
  if (!root) return "";
  const shadowed = [...root.querySelectorAll("*")].some(node => node.shadowRoot);
  return (document.doctype ? "<!DOCTYPE html>" : "")
    + (shadowed ? flatten(root) : root).outerHTML;
}
