// Runs before the page's scripts, and tells whether they are still at work: whether a short timer is
// set, or a worker has yet to answer. A timer is short if it is due within two seconds and is not
// deep in a chain of timers, which is how clocks and carousels run.
(() => {
  const {setTimeout: later, clearTimeout: clear} = window;
  const awaited = new Set();
  let changedAt = 0, depth = 0;
  const change = () => changedAt = performance.now();
  const arrive = it => awaited.delete(it) && change();
  document.addEventListener("readystatechange", change);
  new MutationObserver(change)
    .observe(document, {subtree: true, childList: true, characterData: true});
  window.setTimeout = (task, delay, ...rest) => {
    if (typeof task !== "function") return later(task, delay);
    const level = depth + 1;
    const id = later(() => {
      arrive(id);
      depth = level;
      try { task.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (level <= 3 && !(delay > 2000)) awaited.add(id);
    return id;
  };
  window.clearTimeout = window.clearInterval = id => { awaited.delete(id); clear(id); };
  window.Worker = class Worker extends window.Worker {
    constructor(...given) {
      super(...given);
      awaited.add(this);
      for (const name of ["message", "error"]) this.addEventListener(name, () => arrive(this));
    }
    postMessage(...given) { super.postMessage(...given); awaited.add(this); }
    terminate() { super.terminate(); awaited.delete(this); }
  };
  // A download would reach the interceptor looking like a move to another page.
  navigation.addEventListener("navigate", it => it.downloadRequest === null || it.preventDefault());
  Object.defineProperty(window, "__urlrules", {value: () => ({
    parsed: document.readyState !== "loading",
    idle: (performance.now() - changedAt) / 1000,
    busy: awaited.size > 0,
  })});
})();
