// What the reader has written in one cell. Its record holds the `text` (null for the original),
// the `base` that it was written over, the `earlier` texts that Reset put away, and a `verdict`.
import { button, element } from "../dom.js";
import { WORK_VERSION } from "../migrations.js";
import * as store from "../store.js";

export class Work {
  constructor(key, original) {
    Object.assign(this, { key, original });
  }

  get record() {
    return { text: null, earlier: [], ...store.get(this.key) };
  }

  get text() {
    return this.record.text ?? this.original;
  }

  get isEdited() {
    return this.text !== this.original;
  }

  /** Whether the book's version has changed since the reader began to edit it. */
  get isOutdated() {
    const { text, base } = this.record;
    return text !== null && (base ?? this.original) !== this.original;
  }

  write(text, earlier = this.record.earlier) {
    const { base = this.original } = this.record;
    if (text !== this.original) store.set(this.key, { text, base, earlier, version: WORK_VERSION });
    else store.set(this.key, earlier.length ? { text: null, earlier } : undefined);
  }

  /** Keep a verdict with the text that earned it. Any change of the text drops it. */
  keepVerdict(verdict) {
    store.set(this.key, { ...this.record, verdict });
  }

  reset() {
    const { text, earlier } = this.record;
    if (text !== null)
      this.write(this.original, [...earlier.filter((each) => each !== text), text]);
  }

  /** Show the latest earlier text. The present one joins the others, so that all come round. */
  goBack() {
    const { text, earlier } = this.record;
    const latest = earlier.pop();
    this.write(latest, text === null || text === latest ? earlier : [text, ...earlier]);
  }
}

/**
 * Return the texts under a prefix whose cells the book no longer has. One that was written over
 * the very code that another cell now has goes to that cell instead.
 */
export function strays(prefix, works) {
  const left = [];
  for (const key of store.keys(prefix).filter((key) => !works.some((work) => work.key === key))) {
    const record = store.get(key);
    const home = works.find(
      (work) => work.original && work.original === record.base && !store.get(work.key),
    );
    if (home && store.set(home.key, record)) store.set(key, undefined);
    else if (typeof record.text === "string") left.push({ key, text: record.text });
  }
  return left;
}

export function showStrays(box, list) {
  const show = ({ key, text }) => {
    const code = element("pre", "", text);
    const discard = button("Discard this", () => {
      if (!confirm("Discard this text for good?")) return;
      store.set(key, undefined);
      item.remove();
    });
    const item = element("div", "stray", code, element("div", "live-buttons", discard));
    return item;
  };
  const why = "You wrote what follows in a cell that this page no longer has. Copy what you need.";
  box.replaceChildren(
    ...(list.length ? [element("p", "live-message", why), ...list.map(show)] : []),
  );
}
