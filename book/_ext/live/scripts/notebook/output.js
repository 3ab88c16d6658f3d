// What a cell's code has shown: printed text, charts, tables, a verdict or an error.
import { announced, element } from "../dom.js";
import { createLabel } from "../labels.js";

const TAGS = new Set(
  "table thead tbody tr th td p div br b i em strong code pre sub sup ul ol li".split(" "),
);

export class Output {
  element = announced("status", "div", "run-output");
  lastVerdict = null;
  #drawing = [];

  clear() {
    this.element.replaceChildren();
    this.lastVerdict = null;
  }

  /** Resolves once every chart is on its canvas. */
  drawn() {
    return Promise.all(this.#drawing.splice(0));
  }

  text(text) {
    if (!this.element.lastChild?.matches(".printed")) {
      this.element.append(Object.assign(element("pre", "printed"), { tabIndex: 0 }));
    }
    const printed = this.element.lastChild;
    const pieces = text.split(/^(✗.*(?:\n  .*)*)/m); // every other one is a failed check
    printed.append(...pieces.map((each, at) => (at % 2 ? element("span", "check-failed", each) : each)));
    // A progress report returns to the start of its line, to write over it.
    if (text.includes("\r"))
      printed.textContent = printed.textContent.replace(/[^\n]*\r(?!\n|$)/g, "");
  }

  chart(chart) {
    const picture = element("bandit-chart");
    picture.setAttribute("role", "img");
    picture.setAttribute("aria-label", chart.alt);
    const lines = (chart.working ?? []).filter(Boolean).map((line) => element("p", "", line));
    if (chart.summary || chart.caption)
      lines.push(element("p", "", createLabel(chart.summary, chart), " ", createLabel(chart.caption, chart)));
    this.element.append(picture, ...lines);
    this.#drawing.push(picture.show(chart));
  }

  /** Only the plainest elements are copied, with no attributes, so nothing can run or be fetched. */
  html(html) {
    const copy = (node) => {
      if (node.nodeType === Node.TEXT_NODE) return [node.data];
      const inside = ["script", "style"].includes(node.localName)
        ? []
        : [...node.childNodes].flatMap(copy);
      return TAGS.has(node.localName) ? [element(node.localName, "", ...inside)] : inside;
    };
    const box = element(
      "div",
      "text_html",
      ...copy(new DOMParser().parseFromString(html, "text/html").body),
    );
    this.element.append(Object.assign(box, { tabIndex: 0 }));
  }

  verdict({ passed = false, message, details }) {
    this.lastVerdict = { passed, message, details };
    this.element.append(element("p", "verdict", message));
    if (details) this.element.append(element("pre", "details", details));
  }

  note(text) {
    this.element.append(element("p", "", text));
  }
}
