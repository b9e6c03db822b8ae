// Runs before the page's scripts, and tells whether they are still at work. A timer is short if it
// is due within two seconds and is not deep in a chain of timers, which is how clocks and carousels
// run.
(() => {
  const {setTimeout: later, setInterval: repeat, clearTimeout: clear} = window;
  const timers = new Map();
  let changedAt = 0, depth = 0;
  const change = () => changedAt = performance.now();
  document.addEventListener("readystatechange", change);
  new MutationObserver(change)
    .observe(document, {subtree: true, childList: true, characterData: true});
  window.setTimeout = (task, delay, ...rest) => {
    if (typeof task !== "function") return later(task, delay);
    const level = depth + 1;
    const id = later(() => {
      if (timers.get(id)) change();
      timers.delete(id);
      depth = level;
      try { task.apply(window, rest); } finally { depth = 0; }
    }, delay);
    timers.set(id, level <= 3 && !(delay > 2000));
    return id;
  };
  window.setInterval = (...given) => {
    const id = repeat(...given);
    timers.set(id, false);
    return id;
  };
  window.clearTimeout = window.clearInterval = id => { timers.delete(id); clear(id); };
  // A download would reach the interceptor looking like a move to another page.
  navigation.addEventListener("navigate", it => it.downloadRequest === null || it.preventDefault());
  Object.defineProperty(window, "__urlrules", {value: () => ({
    parsed: document.readyState !== "loading",
    idle: (performance.now() - changedAt) / 1000,
    timers: timers.size > 0,
    short_timers: [...timers.values()].includes(true),
  })});
})();
