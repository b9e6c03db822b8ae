// Sets up pressing the controls that match a selector. `frame` waits for the page to be drawn.
(selector, frame) => {
  const STATES = ["aria-expanded", "aria-selected", "aria-pressed", "aria-checked"];
  const pressed = new WeakSet(), spent = new WeakSet(), displaced = [];
  let most = -1, lastRound = [];

  // True or false for a control that says whether it is open, and else undefined.
  function isOpen(control) {
    const details = control.closest("summary")?.parentElement;
    if (details instanceof HTMLDetailsElement) return details.open;
    if (/^(checkbox|radio)$/.test(control.type)) return control.checked;
    const own = STATES.map(name => control.getAttribute(name)).find(Boolean);
    const said = own ?? control.querySelector("[aria-expanded]")?.ariaExpanded;
    return said ? said === "true" : undefined;
  }

  const matching = root => [...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap(it => it.shadowRoot ? matching(it.shadowRoot) : [])];
  const isUsable = it => it.checkVisibility() && !it.matches(":disabled, [aria-disabled=true]");
  // Text counts twice if it is shown, so that both loading and unfolding are growth.
  const size = (it = document.body) => it.textContent.length + (it.innerText?.length ?? 0);

  // Opening one panel may remove another, which is noted so that it can be put back.
  async function click(control) {
    const watcher = new MutationObserver(records => {
      for (const {target, nextSibling, removedNodes} of records) {
        for (const node of removedNodes) {
          if (!node.contains(control) && !control.contains(target)) {
            displaced.push({target, nextSibling, node: node.cloneNode(true)});
          }
        }
      }
    });
    watcher.observe(document, {subtree: true, childList: true});
    const asByMouse = {bubbles: true, cancelable: true, composed: true};
    control.dispatchEvent(new MouseEvent("click", asByMouse));
    await frame();
    watcher.disconnect();
  }

  async function press(control) {
    const isMute = isOpen(control) === undefined;
    const before = isMute && size() - size(control);
    pressed.add(control);
    await click(control);
    const hasClosed = isMute && isUsable(control) && size() - size(control) < before;
    if (hasClosed) await click(control);
    if (hasClosed || !isMute) spent.add(control);
  }

  return {
    // Presses what is new, or else what may have more to give. Tells whether "more" rounds are due,
    // or this was the "last", or it pressed "none".
    async round(seconds) {
      const end = performance.now() + seconds * 1000, now = size();
      const usable = matching(document).filter(it => isUsable(it) && !isOpen(it) && !spent.has(it));
      const fresh = usable.filter(it => !pressed.has(it));
      const isOver = now <= most && !(fresh.length && lastRound.every(it => it.isConnected));
      if (isOver) {
        // The last round closed what the one before had opened, too slowly for `press` to see.
        const closed = now < most ? usable : [];
        for (const control of closed) if (performance.now() < end) await click(control);
        return closed.length ? "last" : "none";
      }
      most = Math.max(most, now);
      lastRound = fresh.length ? fresh : usable;
      for (const control of lastRound) {
        if (performance.now() > end) break;
        if (control.isConnected && !isOpen(control)) await press(control);
      }
      return lastRound.length ? "more" : "none";
    },

    // Puts back what pressing has removed, unless the page still has that text.
    restore() {
      let text = displaced.length ? document.body.textContent : "";
      for (const {target, nextSibling, node} of displaced.splice(0)) {
        if (node instanceof Comment || text.includes(node.textContent.trim())) continue;
        text += node.textContent;
        const main = document.querySelector("main") ?? document.body;
        const parent = target.isConnected ? target : main;
        parent.insertBefore(node, nextSibling?.parentNode === parent ? nextSibling : null);
      }
    },
  };
}
