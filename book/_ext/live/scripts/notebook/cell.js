// The cells that a reader can write in: prose, code that runs, and code that is checked.
import { button, element } from "../dom.js";
import { Cancelled, Stopped, TooSlow, Unavailable } from "../python.js";
import * as store from "../store.js";
import { Output } from "./output.js";

const TIME_LIMIT = 6; // seconds for a check
const KEYS = "Tab indents. To leave, press Esc, then Tab.";
const OUTDATED =
  "The book’s version of this cell has changed since you edited it. Reset shows the new one.";

/** An editor over a piece of work. The work is the truth, and the editor follows it. */
export class Cell {
  resetButton = button("Reset", () => this.reset());
  backButton = button("Undo reset", () => this.goBack());
  buttons = element("div", "live-buttons", this.resetButton, this.backButton);
  message = element("p", "live-message");

  constructor(box, work, label) {
    Object.assign(this, { box, work, label, text: work.text });
  }

  /** Put the editor in the page. Its bundle must have loaded. */
  open(options = {}) {
    const onChange = (text) => this.work.write(text);
    this.editor = window.createEditor({
      text: this.work.text,
      label: this.label,
      onChange,
      ...options,
    });
    this.box.append(this.editor.element, this.buttons, this.message);
    this.box.classList.add("has-editor");
    this.unwatch = store.watch(this.work.key, () => this.follow());
    this.follow();
  }

  close() {
    this.unwatch?.();
    this.editor?.destroy();
  }

  follow() {
    const { text, earlier } = this.work.record;
    if (this.text !== (this.text = this.work.text)) {
      this.changed();
      this.box.dispatchEvent(new Event("edited"));
    }
    // Not at once: the editor may be in the middle of the update that made this change.
    queueMicrotask(() => this.editor.setText(this.work.text));
    this.box.classList.toggle("edited", text !== null);
    this.backButton.hidden = !earlier.length;
    this.backButton.textContent = text === null ? "Undo reset" : "Earlier version";
    this.resetButton.hidden = text === null;
    this.message.textContent = this.work.isOutdated ? OUTDATED : "";
  }

  changed() {}

  reset() {
    this.work.reset();
    if (this.resetButton.hidden) this.backButton.focus();
  }

  goBack() {
    this.work.goBack();
    if (this.backButton.hidden) this.editor.focus();
  }
}

/** `execute(source, options)` makes the call to Python, and resolves to `{error}` or `{}`. */
export class CodeCell extends Cell {
  output = new Output();
  badge = element("span", "live-state");
  runButton = button("Run", () => this.press(), "run");
  stopButton = button("Stop", () => this.stop(), "stop");
  results = ["error", "ok"];

  constructor(box, work, label, python, execute) {
    super(box, work, `${label}. Control+Enter runs it. ${KEYS}`);
    Object.assign(this, { python, execute });
    this.stopButton.hidden = true;
    this.buttons.prepend(this.runButton, this.stopButton);
    this.buttons.append(element("span", "keys", KEYS), this.badge);
    box.setAttribute("aria-busy", "false");
  }

  open() {
    super.open({ onRun: () => this.press() });
    this.box.append(this.output.element);
    const begin = () => {
      this.box.classList.add("begun");
      // A Python of the reader's own is worth its memory only once they start on some code.
      this.python.start().catch(() => {});
    };
    this.editor.element.addEventListener("focusin", begin, { once: true });
  }

  close() {
    this.running?.abort();
    super.close();
  }

  /** The code has changed, here or in a cell that this one rests on. */
  changed() {
    delete this.box.dataset.result;
    if (this.running) this.running.isStale = true;
  }

  press() {
    this.run();
  }

  stop() {
    this.running?.abort();
  }

  /** Resolves to the outcome, in which `failure` is why Python gave none. */
  run(execute = this.execute, source = this.work.text) {
    const { running } = this;
    const isRepeat = running?.source === source && running.execute === execute && !running.isStale;
    if (isRepeat && !running.signal.aborted) return running.outcome; // an impatient second press
    this.running?.abort();
    const turn = (this.running = Object.assign(new AbortController(), { source, execute }));
    this.#setBusy(true);
    delete this.box.dataset.result;
    return (turn.outcome = this.#finish(turn));
  }

  async #finish(turn) {
    let shown = false; // the last output stays until there is another, so that the page holds still
    let dependency = null; // the cell above that is running, or that ended the run
    const show = (kind, value) => {
      if (turn !== this.running) return;
      if (kind === "dependency") {
        dependency = value;
        return void this.box.classList.toggle("catching-up", Boolean(value));
      }
      if (!shown) this.output.clear();
      shown = true;
      this.box.classList.add("has-run");
      this.output[kind](value);
    };
    const outcome = await turn
      .execute(turn.source, { onEvent: show, signal: turn.signal })
      .catch((failure) => ({ failure, error: { message: explain(failure) } }));
    if (outcome.error && dependency) {
      const cause = `This needs the cell above that starts “${dependency.firstLine}”, which did not finish.`;
      outcome.isBlocked = true;
      outcome.error.message = `${cause} ${outcome.error.message}`;
    }
    // An import that fails does not stop a check, whose verdict then stands.
    const verdict = "passed" in outcome && this.output.lastVerdict;
    if (outcome.error) show("verdict", outcome.error);
    else if (!shown) show("note", "Done.");
    if (verdict && turn === this.running) this.output.lastVerdict = verdict;
    if (outcome.isBlocked && document.getElementById(`cell-${dependency.id}`)) {
      show("note", Object.assign(element("a", "", "Go to that cell"), { href: `#cell-${dependency.id}` }));
    }
    await this.output.drawn();
    if (turn !== this.running) return outcome;
    this.running = null;
    if (turn.source === this.work.text && !turn.isStale) this.conclude(outcome);
    else this.changed();
    this.#setBusy(false);
    this.box.dispatchEvent(new CustomEvent("finished", { detail: outcome }));
    return outcome;
  }

  conclude({ error, passed = !error }) {
    this.box.dataset.result = this.results[Number(passed)];
  }

  reset() {
    this.stop();
    super.reset();
    this.running = null;
    this.#setBusy(false);
    this.clear();
    this.box.dispatchEvent(new Event("put-back"));
  }

  clear() {
    this.output.clear();
    this.box.classList.remove("has-run");
  }

  #setBusy(busy) {
    this.box.setAttribute("aria-busy", busy);
    this.box.classList.remove("catching-up");
    if (!busy && document.activeElement === this.stopButton) this.runButton.focus();
    this.stopButton.hidden = !busy;
    this.hideState?.();
    this.hideState = busy ? this.python.showStateIn(this.badge) : null;
  }
}

/** Code that is judged. Its verdict is saved, and shown only under the text that earned it. */
export class Exercise extends CodeCell {
  results = ["failed", "passed"];

  constructor(box, work, label, python, check) {
    super(box, work, label, python, (source, options) =>
      check(source, { ...options, seconds: TIME_LIMIT }),
    );
    this.runButton.textContent = "Check";
    this.label = this.label.replace("runs it", "checks it");
  }

  follow() {
    super.follow();
    this.resetButton.hidden = false;
    const { verdict } = this.work.record;
    if (!verdict || this.running || this.box.dataset.result) return;
    this.output.clear();
    this.output.verdict(verdict);
    super.conclude(verdict);
  }

  changed() {
    super.changed();
    // What went wrong stays in sight while the reader mends it, but "Correct" does not.
    if (this.output.lastVerdict?.passed) this.output.clear();
  }

  conclude(outcome) {
    super.conclude(outcome);
    if (outcome.failure || outcome.isBlocked) return;
    this.work.keepVerdict(this.output.lastVerdict);
    this.box.dispatchEvent(new CustomEvent("verdict", { detail: this.output.lastVerdict.passed }));
  }
}

function explain(failure) {
  if (failure instanceof Unavailable) return failure.message;
  if (failure instanceof Stopped) return "Stopped.";
  if (failure instanceof Cancelled) return "Stopped before it began.";
  if (failure instanceof TooSlow) {
    return `Stopped: your code was still running after ${TIME_LIMIT} seconds. Look for a loop that never ends.`;
  }
  return `Stopped: your code brought Python down (${failure.message}). Look for a function that calls itself without end.`;
}
