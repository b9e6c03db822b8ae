// The button that a user would press after typing in a field; null if Enter is the way.
field => {
  const shown = [...field.getRootNode().querySelectorAll("button, input, [role=button]")]
    .filter(it => it.localName !== "input" || ["submit", "image", "button"].includes(it.type))
    .filter(it => it.checkVisibility() && (!field.form || it.form === field.form
      || field.form.contains(it)));
  const after = shown.filter(
    it => field.compareDocumentPosition(it) & Node.DOCUMENT_POSITION_FOLLOWING);
  const words = it => it.innerText || it.value || it.ariaLabel || "";
  const submits = it => ["submit", "image"].includes(it.type);
  // Not "Show password", nor "Sign in with" another site, which may be submit buttons too.
  const ASIDE = /\b(show|hide|forgot|reset|cancel|with|up)\b/i;
  const others = after.filter(it => !ASIDE.test(words(it)));
  const named = others.filter(it => /(log|sign).?(in|on)|continue|next|submit/i.test(words(it)));
  const typed = others.filter(it => submits(it) && it.hasAttribute("type"));
  return named[0] ?? typed[0] ?? others.find(submits) ?? (others.length === 1 ? others[0] : null);
}
