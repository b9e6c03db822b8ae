// Gives a document its origin's localStorage from a login, before its own scripts run.
byOrigin => {
  for (const [name, value] of Object.entries(byOrigin[origin] ?? {})) {
    if (localStorage.getItem(name) === null) localStorage.setItem(name, value);
  }
}
