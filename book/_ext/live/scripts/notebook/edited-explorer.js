// Keeps an explorer on the page's current text: the reader's if its code depends on an edit.

const AUTOMATIC_TIMEOUT_SECONDS = 6; // for a picture that the reader has not asked for
const NO_EDITS = "{}";

export class EditedExplorer {
  #editsKey = NO_EDITS; // the relevant edits behind the picture, as JSON
  #pendingKey = null;
  #isVisible = false;

  /** `getEdits()` returns the edited sources by cell id, down to this `cell`. */
  constructor(figure, cell, id, getEdits) {
    Object.assign(this, { figure, cell, id, getEdits });
    const update = () => this.update();
    new IntersectionObserver((entries) => {
      this.#isVisible = entries.at(-1).isIntersecting;
      // Half-typed code is not run merely because the page has scrolled.
      if (this.#isVisible && !document.activeElement?.closest(".cm-editor")) update();
    }).observe(figure);
    for (const type of ["pointerdown", "focusin"]) figure.addEventListener(type, update);
  }

  /** Update a picture that is on screen or shows edits. Any other waits until it is seen. */
  updateIfNeeded() {
    if (this.#isVisible || this.#editsKey !== NO_EDITS) this.update();
  }

  /** Draw again if the relevant edits have changed. */
  async update() {
    const pending = (this.#pendingKey = this.#findEditsKey());
    const key = await pending.catch(() => this.#editsKey); // retried at the next event
    const isRunRequested = this.cell.running?.execute === this.cell.execute; // which will draw
    if (pending !== this.#pendingKey || key === this.#editsKey || isRunRequested) return;
    this.#attach(key, (call) => this.#runInCell(call, AUTOMATIC_TIMEOUT_SECONDS));
  }

  /** Draw as part of the cell's own run, whose `options` are given. Resolves to the outcome. */
  async drawInRun(options) {
    const key = await this.#findEditsKey();
    let result;
    if (key !== NO_EDITS || key !== this.#editsKey) {
      await this.#attach(key, (call) => (result = call(options)));
    }
    const settings = JSON.stringify(this.figure.explorer.settings);
    const outcome = await (result ?? this.#computeChart(settings, options));
    if (outcome.chart) options.onEvent("chart", outcome.chart); // the explorer may be screens away
    return outcome;
  }

  async #findEditsKey() {
    const edits = this.getEdits();
    if (!Object.keys(edits).length) return NO_EDITS;
    const getArguments = () => [this.id, JSON.stringify(edits)];
    const { dependencies } = await this.cell.python.call("find_dependencies", getArguments);
    const isRelevant = ([id]) => id === this.id || dependencies.includes(id);
    return JSON.stringify(Object.fromEntries(Object.entries(edits).filter(isRelevant)));
  }

  #computeChart(settings, options) {
    const getArguments = () => [this.id, JSON.stringify(this.getEdits()), settings];
    return this.cell.python.call("compute_edited_chart", getArguments, options);
  }

  #runInCell(call, seconds) {
    return this.cell.run((_, options) => call({ ...options, seconds }));
  }

  /** Point the controls at the book's code or the reader's, whose first call `runFirst` makes. */
  #attach(key, runFirst) {
    this.#editsKey = key;
    let run = runFirst;
    const draw = async (settings) => {
      const pending = run((options) => {
        options.onEvent("note", "The explorer above runs your edited code.");
        return this.#computeChart(settings, options);
      });
      run = (call) => this.#runInCell(call);
      const { chart, error, isBlocked } = await pending.catch(() => ({}));
      if (chart) return { chart };
      const cause = isBlocked ? error.message : error?.details?.split("\n").at(-1);
      return { error: cause || "your code was stopped" };
    };
    return this.figure.explorer.use(key === NO_EDITS ? null : draw);
  }
}
