// The review page: questions come back one at a time, the missed ones first.
import { announced, button, dataIn, element } from "../dom.js";
import { listMissedExercises } from "./missed-exercises.js";
import * as progress from "./progress.js";
import { Question } from "./question.js";

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export class Review {
  constructor(box) {
    const { questions, exerciseChecks } = dataIn(box.querySelector("script"));
    this.all = questions;
    this.state = box.appendChild(announced("status", "p", "review-state"));
    this.stage = box.appendChild(element("div"));
    this.more = button("Practise anyway", () => this.practise());
    box.append(element("div", "live-buttons", this.more));
    const missedList = box.appendChild(element("div", "missed-exercises"));
    const updateMissed = () => (this.missedCount = listMissedExercises(missedList, exerciseChecks));
    progress.watch(updateMissed);
    updateMissed();
    this.asked = new Set(); // on this round, so that a miss does not come straight back
    this.ahead = false;
    // A loaded file, or another tab, may bring questions. Wait until all of a file's records are in.
    progress.watch(() => queueMicrotask(() => this.current?.record() || this.next()));
    this.next();
  }

  /** The questions that the reader has met, missed ones first and then by when they are due. */
  met() {
    return this.all
      .map((entry) => ({ entry, record: progress.recordOf(entry.page, entry.name) }))
      .filter(({ record }) => record)
      .sort(({ record: a }, { record: b }) => (a.level > 0) - (b.level > 0) || a.due - b.due);
  }

  practise() {
    this.asked.clear();
    this.ahead = !this.met().some(({ record }) => record.due <= Date.now());
    this.next(true);
  }

  next(takeFocus = false) {
    const met = this.met();
    const waiting = met.filter(
      ({ entry, record }) => !this.asked.has(entry) && (this.ahead || record.due <= Date.now()),
    );
    this.current = null;
    this.stage.replaceChildren();
    this.more.hidden = waiting.length > 0 || !met.length;
    if (!waiting.length) {
      this.rest(met);
      if (takeFocus) this.more.focus();
      return;
    }
    const [{ entry, record }] = waiting;
    this.asked.add(entry);
    this.current = { record: () => progress.recordOf(entry.page, entry.name) };
    const source = element("a", "", entry.chapter);
    source.href = `${entry.link}#question-${entry.name}`;
    const missed = record.level > 0 ? "" : ", and you missed it last time";
    this.state.replaceChildren(`${plural(waiting.length, "question")} to go. This one is from `, source, `${missed}.`);
    const box = this.stage.appendChild(element("div", "question", element("div", "question-text")));
    Object.assign(box, { id: "question-review" }).dataset.kind = "Question";
    const question = new Question(box, entry.page, entry, { fresh: true });
    question.addButton("Next", () => this.next(true));
    if (takeFocus) question.fields[0].focus();
  }

  rest(met) {
    const due = met.filter(({ record }) => record.due <= Date.now()).length;
    const soonest = new Date(Math.min(...met.map(({ record }) => record.due)));
    this.more.textContent = due ? "Go round again" : "Practise anyway";
    if (!met.length && this.missedCount) {
      this.state.textContent = `You have ${plural(this.missedCount, "exercise")} to go back to.`;
    } else if (!met.length) {
      this.state.textContent = "There is nothing to review yet. Answer some questions in a chapter, and they will come back here.";
    } else if (due) {
      this.state.textContent = `That is the end of this round, with ${plural(due, "question")} still to get right.`;
    } else {
      const day = soonest.toLocaleDateString("en-GB", { weekday: "long", day: "numeric", month: "long" });
      this.state.textContent = `${this.missedCount ? "No question" : "Nothing"} is due. The next question comes back on ${day}.`;
    }
  }
}
