// One copy of an assignment: its text, and its cells with the student's work in them.
import { button, element, typeset } from "../dom.js";
import { Stopped, Unavailable } from "../python.js";
import { PAGE } from "../store.js";
import { Cell, CodeCell } from "./cell.js";
import { ANSWER_PLACEHOLDER, clearOutputs, linkedToSite } from "./ipynb.js";
import { assignRoles, fillCell } from "./roles.js";
import { renderSavedPlots } from "./saved-plots.js";
import { scratchSection } from "./scratch.js";
import { showStrays, strays, Work } from "./work.js";

const ONLY_CHECKS = /^grader\.check\(.*$/;

const ALL_CHECKS = /^grader\.check\(\)\s*(#.*)?$/;

const textOf = (part) => part.work?.text ?? part.original;

export const workPrefix = (copy) => `work/${PAGE}/${copy}/`;

function renderProse(text, options) {
  const innerHTML = window.renderMarkdown(linkedToSite(text), options);
  return Object.assign(element("div", "prose"), { innerHTML });
}

class Answer extends Cell {
  preview = element("div", "preview");

  constructor(box, { work, cell, section }) {
    super(box, work, `Your answer to “${section.title}”`);
    this.attachments = cell.attachments;
  }

  open() {
    super.open();
    this.box.append(this.preview);
    this.changed();
  }

  /** Show the answer typeset, if it has any mathematics or images. */
  changed() {
    window.MathJax?.typesetClear?.([this.preview]);
    const rendered = renderProse(this.text, { emphasis: false, attachments: this.attachments });
    const hasMath = rendered.querySelector(".math");
    const label = element("small", "", hasMath ? "Preview, with your formulas typeset" : "Preview");
    this.preview.replaceChildren(...(hasMath || rendered.querySelector("img") ? [label, rendered] : []));
    if (this.preview.isConnected) typeset(this.preview);
  }
}

const SCRATCH =
  "It knows the names above. It stays in this browser: it is not handed in, and no check sees it.";

export class Sheet {
  #ran = new Map(); // the text that each cell last ran with, in this Python
  #stuck = new Map(); // and one that had to be stopped

  constructor(copy, notebook, bookNotebook, python) {
    Object.assign(this, { notebook, python, prefix: workPrefix(copy) });
    this.parts = assignRoles(notebook, bookNotebook);
    this.scratch = { role: "code", name: "scratch", original: "" };
    this.all = [...this.parts, this.scratch];
    for (const part of this.all)
      if (part.name) part.work = new Work(this.prefix + part.name, part.original);
    this.code = this.all.filter(({ role }) => role === "code" || role === "helper");
    this.marked = this.code.slice(0, -1);
  }

  /** All the code that is handed in, as one text. */
  get program() {
    return JSON.stringify(this.marked.map(textOf));
  }

  get isEdited() {
    return this.parts.some((part) => textOf(part) !== part.original);
  }

  /** Whether some written question has no text in any of its answer cells. */
  get lacksAnswer() {
    const answers = this.parts.filter(({ role }) => role === "answer");
    const isEmpty = ({ work }) => !work.text.replace(ANSWER_PLACEHOLDER, "").trim();
    return [...Map.groupBy(answers, ({ section }) => section).values()].some((parts) => parts.every(isEmpty));
  }

  /** The code from the first edited cell down. The file's saved outputs do not describe it. */
  get staleParts() {
    const index = this.marked.findIndex((part) => textOf(part) !== part.original);
    return index < 0 ? [] : this.marked.slice(index);
  }

  get #strays() {
    return strays(
      this.prefix,
      this.all.flatMap(({ work }) => work ?? []),
    );
  }

  /** Return the notebook with the student's work in it. */
  contents() {
    const kept = this.#strays.map(({ text }) => ({
      cell_type: "markdown",
      metadata: {},
      source: `## From an earlier version of this assignment\n\n${text.replace(/^/gm, "    ")}`,
    }));
    const { staleParts } = this;
    const cells = this.parts.map((part) => {
      const cell = fillCell(part, part.work?.text);
      return staleParts.includes(part) ? clearOutputs(cell) : cell;
    });
    return { ...this.notebook, cells: [...cells, ...kept] };
  }

  /** Return the sheet's elements. `outputs` has, by id, what the book's own run of a cell showed. */
  render(outputs) {
    const lost = element("div");
    showStrays(lost, this.#strays);
    const parts = this.parts.map((part) => this.#render(part, outputs?.get(part.cell.id)));
    this.#hideStalePlots();
    return [...parts, scratchSection(this.#render(this.scratch), SCRATCH), lost];
  }

  #render(part, output) {
    const { cell, role, work } = part;
    if (role === "helper") return (part.alert = element("p", "live-message"));
    if (role === "text" || (role === "editable-text" && work.text === part.original))
      return this.#renderText(part);
    if (role !== "code") return this.#renderAnswer(part);
    const box = element("div", "cell_input runnable");
    const execute = (source, options) => this.#execute(source, options);
    part.view = new CodeCell(
      box,
      work,
      `Code cell: ${part.name.replace(/#\d+$/, "")}`,
      this.python,
      execute,
    );
    part.view.press = () => this.#runDownTo(part);
    part.view.stop = () => this.stop();
    const below = this.code.slice(this.code.indexOf(part) + 1);
    box.addEventListener("edited", () => {
      below.forEach(({ view }) => view?.changed());
      this.#hideStalePlots();
    });
    part.view.open();
    part.savedPlots = renderSavedPlots(cell?.outputs ?? []);
    return element("div", "cell", box, output ?? part.savedPlots ?? "");
  }

  #renderText(part) {
    const { cell_type, source, attachments } = part.cell;
    const text = cell_type === "raw" ? element("pre", "", source) : renderProse(source, { attachments });
    if (part.role === "text") return text;
    const editButton = button("Edit this text", () => {
      box.replaceWith(this.#renderAnswer(part));
      typeset(part.view.box);
      part.view.editor.focus();
    });
    const box = element("div", "editable-text", text, element("div", "live-buttons", editButton));
    return box;
  }

  #renderAnswer(part) {
    part.view = new Answer(element("div", "written-answer"), part);
    part.view.open();
    return part.view.box;
  }

  #hideStalePlots() {
    const { staleParts } = this;
    for (const part of this.marked) part.savedPlots?.toggleAttribute("hidden", staleParts.includes(part));
  }

  close() {
    this.stop();
    for (const { view } of this.all) view?.close();
  }

  /** Stopping a cell costs Python all its names. */
  stop() {
    this.#ran.clear();
    this.helpers?.abort();
    for (const { view } of this.code) view?.running?.abort();
  }

  /**
   * Run every cell afresh, as the marking does. Resolves to their `outcomes`, and the `report` that
   * `grader.check()` prints after the last of them.
   */
  async runAll() {
    this.stop();
    const last = this.marked.findLast((part) => textOf(part).trim());
    const endsWithChecks = last?.view && ALL_CHECKS.test(textOf(last).trim());
    const runs = this.marked.map((part) => this.#run(part));
    let report = "";
    const onEvent = (kind, text) => (report += kind === "text" ? text : "");
    if (!endsWithChecks) runs.push(this.#executeHidden("grader.check()", onEvent));
    const outcomes = await Promise.all(runs);
    if (endsWithChecks) report = last.view.output.element.textContent;
    return { outcomes, report };
  }

  /** Run a cell, after any above it that have not run as they now stand. */
  #runDownTo(last) {
    const leavesScratch = this.#ran.has(this.scratch) && last !== this.scratch;
    if (leavesScratch || this.code.some(({ view }) => view?.running?.isStale)) this.stop();
    const above = this.code
      .slice(0, this.code.indexOf(last))
      .filter((part) => !ONLY_CHECKS.test(textOf(part)));
    for (const part of above) {
      if (![this.#ran, this.#stuck].some((texts) => texts.get(part) === textOf(part)))
        this.#run(part);
    }
    this.#run(last);
  }

  async #run(part) {
    if (!this.#ran.size) this.python.call("restart", () => []).catch(() => {});
    const text = textOf(part);
    if (!ONLY_CHECKS.test(text))
      for (const below of this.code.slice(this.code.indexOf(part))) this.#ran.delete(below);
    this.#ran.set(part, text);
    this.#stuck.delete(part);
    const outcome = await (part.view ? part.view.run() : this.#runHelper(part));
    if (outcome.failure instanceof Unavailable) this.#ran.clear();
    if (outcome.failure instanceof Stopped && part.view) this.#stuck.set(part, text);
    return outcome;
  }

  /** Run code that has no cell in the page. */
  #executeHidden(source, onEvent) {
    if (!this.helpers || this.helpers.signal.aborted) this.helpers = new AbortController();
    return this.#execute(source, { signal: this.helpers.signal, onEvent }).catch((failure) => ({ failure }));
  }

  async #runHelper(part) {
    const outcome = await this.#executeHidden(part.original);
    part.alert.textContent = outcome.error
      ? `The notebook’s set-up failed. ${outcome.error.details}`
      : "";
    return outcome;
  }

  #execute(source, options) {
    return this.python
      .call("run_cell", () => [source], options)
      .catch((failure) => {
        if (!options.signal.aborted && !(failure instanceof Unavailable)) this.stop(); // a crash
        throw failure;
      });
  }
}
