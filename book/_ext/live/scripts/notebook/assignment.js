// An assignment's page: the book's copy, or any that the student has opened from a file.
import { announced, button, element, typeset } from "../dom.js";
import { download, onFile } from "../files.js";
import { decodeFragment } from "../fragment.js";
import * as store from "../store.js";
import { checked, MAX_KEPT, parse, serialise, stripOutputs, titleOf, withFullLinks } from "./ipynb.js";
import { Sheet, workPrefix } from "./sheet.js";

const BOOK = "book";
const SHOWN = `copy/${store.PAGE}`; // the copy last shown. Each opened file is under this and its id.
const OUTPUTS_NOT_STORED =
  "This file’s saved outputs are too large for this browser to keep. After a reload, open the file again to have them in your download.";
const sources = (notebook) =>
  JSON.stringify(withFullLinks(notebook).cells.map(({ source }) => source));
const idOf = (notebook) =>
  [...sources(notebook)]
    .reduce((sum, each) => (31 * sum + each.codePointAt(0)) % (2 ** 47 - 115), 0)
    .toString(36);
const formatFile = (notebook) => serialise(withFullLinks(notebook));
const hasOutputs = ({ cell }) => cell.outputs.length > 0;
const words = (node) => node.textContent.replace(/#$/, "").replace(/\W+/g, " ").trim();

export class Assignment {
  box = element("section", "assignment");
  chooser = element("select");
  message = announced("alert", "p", "live-message");
  status = announced("status", "span", "run-status");
  removeButton = button("Remove this copy", () => this.remove());
  stopButton = Object.assign(button("Stop all", () => this.sheet.stop()), { hidden: true });
  badge = element("span", "live-state");
  unstoredNotebooks = new Map(); // by id, the opened files whose outputs did not fit in the store

  constructor(notebook, python) {
    Object.assign(this, { python, book: checked(notebook) });
    const built = document.querySelector("article h1").closest("section");
    const outputs = [...built.querySelectorAll(".cell_input + .cell_output")];
    this.outputs = new Map(
      outputs.map((output) => [output.previousElementSibling.id.replace("cell-", ""), output]),
    );
    const headings = [...built.querySelectorAll("section > :is(h1, h2, h3)")];
    this.anchors = new Map(headings.map((heading) => [words(heading), heading.parentElement.id]));

    const input = Object.assign(element("input"), { type: "file", hidden: true });
    const refuse = (why, file) => (this.message.textContent = `${file.name} was not opened. ${why}`);
    onFile(input, (file) => this.open(file), refuse);
    this.chooser.addEventListener("change", () => this.show(this.chooser.value));
    this.choice = element("label", "control", "Working on", this.chooser);
    const open = button("Open notebook", () => input.click());
    this.top = element("div", "live-buttons copies", this.choice, open, input, this.removeButton);
    const save = () => this.save();
    // The theme's own link would give the blank notebook, which a student might then hand in.
    for (const link of document.querySelectorAll(".btn-download-source-button")) {
      link.addEventListener("click", (event) => (event.preventDefault(), save()));
    }
    const actions = [button("Run all", () => this.runAll(), "run"), button("Download notebook", save)];
    this.bar = element("div", "live-buttons assignment-bar", ...actions, this.stopButton, this.status, this.badge);

    this.box.setAttribute("aria-busy", "false");
    store.watch(`work/${store.PAGE}/`, () => (this.status.textContent = this.count ?? ""));
    built.replaceWith(this.box);
    document.documentElement.classList.add("has-assignment");
    this.show(history.state?.copy ?? store.get(SHOWN) ?? BOOK);
    document.getElementById(decodeFragment())?.scrollIntoView();
    store.watch(`${SHOWN}/`, () =>
      this.copies().has(this.copy) ? this.list() : setTimeout(() => this.show(BOOK)),
    );
  }

  /** What Run all last found, for as long as the code is the same. */
  get count() {
    return this.lastRun?.program === this.sheet?.program ? this.lastRun?.summary : undefined;
  }

  /** This never waits for Python. The only outputs are an opened file's, under unchanged code. */
  save() {
    download(this.fileName, formatFile(this.sheet.contents()));
    this.status.textContent = [
      "Downloaded. The marking reruns your code and draws your charts.",
      this.sheet.staleParts.some(hasOutputs) ? "Saved outputs are left out from your first changed cell down." : "",
      this.count ?? "Press Run all to see whether this code passes and its charts appear.",
      this.sheet.lacksAnswer ? "A written answer is still empty." : "",
    ].filter(Boolean).join(" ");
  }

  /** Return `{name, label, notebook}` by id. */
  copies() {
    const name = `assignment-${store.PAGE.split("/").pop()}`; // a chapter may have the same name
    const copies = new Map([[BOOK, { name, label: "The book’s copy", notebook: this.book }]]);
    const stored = store.keys(`${SHOWN}/`).map((key) => ({ ...store.get(key), key }));
    for (const { key, name, opened, notebook } of stored.sort((a, b) => a.opened - b.opened)) {
      let validNotebook;
      try {
        validNotebook = checked(notebook);
      } catch {
        continue; // from a damaged file of saved work
      }
      const when = new Date(opened).toLocaleString("en-GB", {
        dateStyle: "medium",
        timeStyle: "medium",
      });
      const id = key.split("/").pop();
      copies.set(id, {
        name: String(name),
        label: `${name}, opened ${when}`,
        notebook: this.unstoredNotebooks.get(id) ?? validNotebook,
      });
    }
    return copies;
  }

  list() {
    this.chooser.replaceChildren(
      ...[...this.copies()].map(([id, { label }]) => new Option(label, id)),
    );
    this.chooser.value = this.copy;
    this.choice.hidden = this.chooser.length === 1;
    this.removeButton.hidden = this.copy === BOOK;
  }

  show(wanted) {
    const copies = this.copies();
    this.copy = copies.has(wanted) ? wanted : BOOK;
    const { name, notebook } = copies.get(this.copy);
    this.fileName = `${name.replace(/\.ipynb$/, "")}.ipynb`;
    history.replaceState({ ...history.state, copy: this.copy }, ""); // each tab keeps to its own
    if (this.copy !== (store.get(SHOWN) ?? BOOK)) store.set(SHOWN, this.copy);

    const focused = document.activeElement;
    this.sheet?.close();
    window.MathJax?.typesetClear?.([this.box]);
    this.sheet = new Sheet(this.copy, notebook, this.book, this.python);
    const parts = this.sheet.render(this.copy === BOOK ? this.outputs : null);
    const title = parts[0].querySelector("h1") ?? element("h1", "", name);
    this.status.textContent = "";
    this.message.textContent = store.get(`${SHOWN}/${this.copy}`)?.lacksOutputs ? OUTPUTS_NOT_STORED : "";
    this.box.replaceChildren(title, this.top, this.message, ...parts, this.bar);
    for (const heading of this.box.querySelectorAll("h1, h2, h3")) {
      if (this.anchors.has(words(heading))) heading.id = this.anchors.get(words(heading));
    }
    for (const link of document.querySelectorAll(".page-toc .toc-entry a")) {
      link.hidden = !document.getElementById(link.hash.slice(1));
    }
    this.list();
    if (this.top.contains(focused)) focused.focus();
    typeset(this.box);
  }

  async open(file) {
    const notebook = parse(await file.text());
    this.refuseAnother(titleOf(notebook));
    // The same file again goes on with its work. Any other is a copy of its own, and replaces none.
    const text = formatFile(notebook);
    const holdsIt = ([id, copy]) => formatFile(new Sheet(id, copy.notebook, this.book).contents()) === text;
    const [matchingId] = [...this.copies()].find(holdsIt) ?? [];
    const id = matchingId ?? (text === formatFile(this.book) ? BOOK : idOf(notebook));
    if (!matchingId && id !== BOOK) this.storeCopy(id, file.name, notebook);
    this.show(id);
    this.status.textContent = `Opened ${file.name}.`;
    if (!matchingId && this.sheet.isEdited) {
      this.message.prepend("You have worked on this file here, and that work is shown. Reset gives a cell the file’s own text. ");
    }
  }

  /** Outputs are stored only while all copies fit in MAX_KEPT, so that they leave room for work. */
  storeCopy(id, name, notebook) {
    const key = `${SHOWN}/${id}`;
    const others = store.keys("copy/").filter((each) => each !== key).map(store.get);
    const stripped = stripOutputs(notebook);
    const lacksOutputs =
      JSON.stringify([others, notebook]).length > MAX_KEPT && serialise(stripped) !== serialise(notebook);
    if (lacksOutputs) this.unstoredNotebooks.set(id, notebook);
    else this.unstoredNotebooks.delete(id);
    const record = { name, opened: Date.now(), ...store.get(key) };
    store.set(key, { ...record, lacksOutputs, notebook: lacksOutputs ? stripped : notebook });
  }

  refuseAnother(title) {
    const pages = [...document.querySelectorAll(".bd-links a")].map((link) =>
      link.textContent.trim(),
    );
    if (title !== titleOf(this.book) && pages.includes(title))
      throw new Error(`It is “${title}”. Open it on that page.`);
  }

  remove() {
    if (
      !confirm(
        "Remove this copy and your work on it from this browser? Download it first to keep it.",
      )
    )
      return;
    const { copy } = this;
    this.show(BOOK);
    store.clear(workPrefix(copy));
    store.set(`${SHOWN}/${copy}`, undefined);
  }

  async runAll() {
    if (this.box.ariaBusy === "true") return;
    const { sheet, python } = this;
    const { program } = sheet;
    this.lastRun = null;
    const hideState = python.showStateIn(this.badge);
    this.box.setAttribute("aria-busy", "true");
    this.stopButton.hidden = false;
    this.status.textContent = "Running…";
    const { outcomes, report } = await sheet.runAll();
    hideState();
    if (document.activeElement === this.stopButton) this.bar.firstChild.focus();
    this.stopButton.hidden = true;
    this.lastRun = { program, summary: summary(outcomes, report) };
    if (sheet === this.sheet) this.status.textContent = this.count ?? "You changed the code as it ran. Run all again.";
    this.box.setAttribute("aria-busy", "false");
  }
}

function summary(outcomes, report) {
  if (outcomes.some(({ failure }) => failure)) return "Not every cell has run.";
  const errors = outcomes.filter(({ error }) => error).length;
  const count = (mark) => report.split("\n").filter((line) => line.startsWith(mark)).length;
  const [passed, failed] = [count("✓"), count("✗")];
  const checks =
    passed + failed ? `${passed} of ${passed + failed} checks pass.` : "Every cell has run.";
  return errors
    ? `${checks} ${errors} ${errors === 1 ? "cell" : "cells"} raised an error.`
    : checks;
}
