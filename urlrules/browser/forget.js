// Drops what an earlier page left in the tab itself. A page that reloads keeps its own.
if (window === top && !navigation.activation?.from && location.protocol !== "about:") {
  window.name = "";
  sessionStorage.clear();
}
