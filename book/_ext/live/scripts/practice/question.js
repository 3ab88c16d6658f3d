// One question: its controls, its verdict, and its other versions.
import { announced, button, dataIn, element, typeset } from "../dom.js";
import { judge, key } from "./judge.js";
import * as progress from "./progress.js";

const NOT_KEPT = "This browser is not saving, so your progress will last only while this page is open.";

/** Only the book's own HTML comes here, never what a reader typed or loaded. */
function fill(target, html) {
  window.MathJax?.typesetClear?.([target]);
  target.innerHTML = html;
  typeset(target);
}

export class Question {
  /** With `fresh`, it starts on a version other than the last one answered. */
  constructor(box, page, { name, predict, versions }, { fresh = false } = {}) {
    Object.assign(this, { box, page, name, predict, versions });
    this.rules = dataIn(document.getElementById("question-rules"));
    this.text = box.querySelector(".question-text");
    this.text.id = `${box.id}-text`;
    this.inputs = element("fieldset", "question-inputs");
    this.inputs.setAttribute("aria-describedby", this.text.id);
    this.reply = announced("status", "div", "question-reply");
    this.printedKey = element("div", "question-key");
    this.reveal = button("Show the answer", () => this.showKey());
    this.buttons = element("div", "live-buttons", element("button", "", "Check"));
    this.buttons.firstChild.dataset.action = "check";
    if (versions.length > 1 && !fresh) this.buttons.append(button("Another", () => this.another()));
    this.buttons.append(this.reveal);

    const form = element("form", "", this.inputs, this.buttons);
    form.addEventListener("submit", (event) => (event.preventDefault(), this.check()));
    form.addEventListener("input", () => this.showVerdict([null, ""]));
    // The theme takes some keys, such as / and the arrows, for its own.
    form.addEventListener("keydown", (event) => event.stopPropagation());
    box.append(form, this.reply, this.printedKey);

    const saved = progress.recordOf(page, name);
    const place = Number.isInteger(saved?.version) ? Math.abs(saved.version) : 0;
    this.show((place + fresh) % versions.length);
    if (saved && !fresh) this.restore(saved);
  }

  show(place) {
    const version = this.versions[place];
    if (place !== (this.place ?? 0) || !this.text.hasChildNodes()) fill(this.text, version.text);
    Object.assign(this, { place, version, tried: false });
    const type = version.several ? "checkbox" : "radio";
    const options = version.options?.map(
      ([option]) => `<label><input type="${type}" name="option"><span>${option}</span></label>`,
    );
    const field = `<input type="text" aria-label="Your answer" maxlength="60" autocomplete="off"
      autocapitalize="off" spellcheck="false" enterkeyhint="done">`;
    fill(this.inputs, `<legend>${version.instruction}</legend>${options?.join("") ?? field}`);
    fill(this.printedKey, `<p>Answer:</p>${key(version)}`);
    this.fields = [...this.inputs.querySelectorAll("input")];
    // A typeset formula gives its control no name, so the control is named by the formula's TeX.
    version.options?.forEach(([option], index) => {
      if (!option.includes('class="math')) return;
      const { textContent } = Object.assign(element("span"), { innerHTML: option });
      this.fields[index].ariaLabel = textContent.replace(/\\[()]/g, "");
    });
    this.reveal.hidden = true;
    this.showVerdict([null, ""]);
  }

  another() {
    this.show((this.place + 1) % this.versions.length);
    this.fields[0].focus();
  }

  get given() {
    if (!this.version.options) return this.fields[0].value;
    return this.fields.flatMap((field, place) => (field.checked ? [place] : []));
  }

  restore({ given, last }) {
    this.tried = true;
    const fits = this.version.options ? Array.isArray(given) : typeof given === "string";
    const verdict = fits && judge(this.version, given, this.rules);
    if (verdict?.[0] !== last) {
      // The question has been rewritten since. The result stands, without the answer.
      this.showVerdict(last ? [true, "<p>You answered an earlier form of this question.</p>"] : [null, ""]);
      return;
    }
    if (this.version.options) this.fields.forEach((field, place) => (field.checked = given.includes(place)));
    else this.fields[0].value = given;
    this.showVerdict(verdict);
  }

  check() {
    const { given, place: version } = this;
    const [passed, why] = judge(this.version, given, this.rules);
    if (passed === null) return this.showVerdict([passed, why]);
    const kept = progress.keep(this.page, this.name, { passed, given, version, firstTry: !this.tried });
    this.tried = true;
    this.showVerdict([passed, kept ? why : `${why}<p>${NOT_KEPT}</p>`]);
    this.box.dispatchEvent(new CustomEvent("verdict", { detail: passed }));
  }

  showVerdict([passed, why]) {
    fill(this.reply, why.startsWith("<") || !why ? why : `<p>${why}</p>`);
    if (passed === null) return void delete this.box.dataset.result;
    const verdict = passed ? "Right. " : "Not quite. ";
    const opening = this.reply.firstElementChild;
    (opening?.matches("p") ? opening : this.reply).prepend(element("strong", "", verdict));
    this.box.dataset.result = passed ? "passed" : "failed";
    this.reveal.hidden = passed;
  }

  showKey() {
    fill(this.reply, key(this.version));
  }

  addButton(label, action) {
    return this.buttons.appendChild(button(label, action));
  }
}
