// Corrections to the theme's scripts.

/** Its handler understands only a click on a title's bare text, and not on a link or formula there. */
function sendClickToToggle(event) {
  const toggle = event.target.closest?.(".toggle > .admonition-title")?.querySelector(".toggle-button");
  if (!toggle || event.target === toggle) return;
  event.preventDefault();
  event.stopPropagation();
  toggle.click();
}

/** On a phone it leaves its Contents drawer open, over the section that a link leads to. */
function closeDrawer({ target }) {
  target.closest?.("a[href^='#']")?.closest("dialog[id$='sidebar-modal']")?.close();
}

/** Its label leaves out words that the button shows, so voice control might not find it. */
function nameSearchByItsText() {
  document.querySelector(".search-button-field")?.removeAttribute("aria-label");
}

export function mendTheme() {
  document.addEventListener("DOMContentLoaded", nameSearchByItsText);
  for (const mend of [sendClickToToggle, closeDrawer]) document.addEventListener("click", mend, { capture: true });
}
