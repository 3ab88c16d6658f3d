// A chart's text as elements. bandit_lib/plotting/labels.py has found the formulas in it.
import { element } from "./dom.js";
import { renderFormula } from "./typesetting.js";

const renderedFormulas = new Map(); // by TeX, so that a redraw typesets nothing again

/** Return an element that shows `text`. `onTypeset` is called whenever a formula has replaced its TeX. */
export function createLabel(text, { labelParts }, onTypeset) {
  const parts = labelParts.find(([label]) => label === text)?.[1] ?? [text];
  return element("span", "", ...parts.map((part, index) => (index % 2 ? createFormula(part, onTypeset) : part)));
}

function createFormula(tex, onTypeset) {
  const source = element("span", "", `$${tex}$`);
  if (!renderedFormulas.has(tex)) renderedFormulas.set(tex, renderFormula(tex).catch(() => null));
  renderedFormulas.get(tex).then((formula) => {
    if (!formula) return;
    const copy = formula.cloneNode(true);
    copy.removeAttribute("tabindex"); // a copy has no menu, and a chart is hidden from screen readers
    source.replaceWith(copy);
    onTypeset?.();
  });
  return source;
}
