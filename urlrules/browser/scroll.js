// Sets up scrolling, before the page's own scripts run. `frame` waits for the page to be drawn.
frame => {
  const SMALLEST_PANE = 100, MOST_STOPS = 30, MOST_REMOVED = 50, SHORTEST_ROW = 5;
  // Elements that the page waits to see on screen. These kinds only load a picture or prefetch.
  const awaited = new Set(), IDLE = "a, img, picture, video, iframe, h1, h2, h3, h4, h5, h6";
  window.IntersectionObserver = class extends IntersectionObserver {
    observe(target) {
      super.observe(target);
      if (!target.matches(IDLE)) awaited.add(target);
    }
  };

  const moved = new Set(), removed = [];
  const removals = new MutationObserver(records => {
    for (const node of records.flatMap(record => [...record.removedNodes])) {
      const text = node.textContent;
      if (text.trim().length >= SHORTEST_ROW && removed.length < MOST_REMOVED) removed.push(text);
    }
  });

  const scrolls = it => it.clientHeight >= SMALLEST_PANE && it.scrollHeight > it.clientHeight
    && /auto|scroll/.test(getComputedStyle(it).overflowY);
  const panes = () =>
    [document.scrollingElement, ...[...document.querySelectorAll("*")].filter(scrolls)]
      .filter(Boolean);
  const isOnScreen = it => {
    const {top, bottom} = it.getBoundingClientRect();
    return bottom >= 0 && top < innerHeight;
  };

  return {
    // Stops at each awaited element, and then goes to the end. Tells whether anything moved.
    async down() {
      const all = panes(), before = all.map(pane => pane.scrollTop);
      let stops = 0;
      for (const target of awaited) {
        if (stops === MOST_STOPS) return true;
        awaited.delete(target);
        if (!target.isConnected || isOnScreen(target)) continue;
        if (!stops++) await frame();
        target.scrollIntoView({behavior: "instant"});
        await frame();
      }
      for (const [place, pane] of all.entries()) {
        pane.scrollTo({top: pane.scrollHeight, behavior: "instant"});
        if (pane.scrollTop === before[place]) continue;
        moved.add(pane);
        removals.observe(document, {subtree: true, childList: true});
        stops++;
      }
      // A feed that does not yet fill the window has no other way to hear of its reader.
      if (!stops) document.dispatchEvent(new Event("scroll", {bubbles: true}));
      return stops > 0;
    },

    // Whether only the rows on screen exist, told by their return when the page is back at its top.
    async isWindowed() {
      const text = removed.length ? document.documentElement.textContent : "";
      const missing = removed.filter(it => !text.includes(it));
      if (new Set(missing).size < 2) return false;
      for (const pane of moved) pane.scrollTo({top: 0, behavior: "instant"});
      for (let frames = 0; frames < 4; frames++) await frame();
      const atTop = document.documentElement.textContent;
      return missing.some(it => atTop.includes(it));
    },
  };
}
