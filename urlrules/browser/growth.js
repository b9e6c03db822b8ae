// Runs before the page's scripts, and gives the crawler its handles for making the page grow.
(scrolling, pressing, serialize, {click, limit}) => {
  if (window !== top) return;
  const {setTimeout: later, requestAnimationFrame: beforeFrame} = window;
  // Observers and scroll handlers have run once a frame is drawn.
  const frame = () => new Promise(done => {
    beforeFrame(() => later(done));
    later(done, 100);
  });
  const scroller = scrolling(frame), presser = click && pressing(click, frame);
  const fitting = () => {
    const html = serialize();
    return limit && html.length * 3 > limit && new Blob([html]).size > limit ? null : html;
  };
  let longest = Infinity, lastFit = null, scrolledAt = -Infinity, hasPressed = false;

  // Where the page went of its own accord. Some pages write the reader's position into the URL.
  let chosenUrl = location.href;
  navigation.addEventListener("currententrychange", () => {
    if (!hasPressed && performance.now() - scrolledAt > 200) chosenUrl = location.href;
  });
  // A control that is a link or submits a form would take the page away.
  navigation.addEventListener("navigate", it => {
    if (hasPressed && (it.hashChange || !it.destination.sameDocument)) it.preventDefault();
  });

  // Whether there is room to grow. What the page has now is kept, in case it then grows too far.
  function hasRoom() {
    const html = limit ? fitting() : "";
    lastFit = html ?? lastFit;
    return html !== null;
  }

  Object.defineProperty(window, "__urlrulesGrowth", {value: {
    async scroll() {
      const length = document.body?.textContent.length ?? 0, grew = length > longest;
      longest = grew || longest === Infinity ? length : longest;
      if (!hasRoom()) return "full";
      const moved = await scroller.down();
      if (moved) scrolledAt = performance.now();
      return grew ? "grew" : moved ? "moved" : "still";
    },
    async press(seconds) {
      if (!hasRoom()) return "none";
      hasPressed = true;
      return presser.round(seconds);
    },
    async read() {
      const windowed = !hasPressed && await scroller.isWindowed();
      if (hasPressed) presser.restore();
      const html = fitting();
      return {html: html ?? lastFit, full: html === null, windowed, chosen_url: chosenUrl};
    },
  }});
}
