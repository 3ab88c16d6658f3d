// Questions, predictions, progress and review. None of them waits for Python.
import { dataIn } from "../dom.js";
import { PAGE } from "../store.js";
import { startBackupOffers } from "./backup.js";
import { showProgressInContents } from "./contents.js";
import { veil } from "./prediction.js";
import { Question } from "./question.js";
import { Review } from "./review.js";
import { offerSavedWork } from "./saved-work.js";

export function startPractice() {
  for (const box of document.querySelectorAll(".question")) {
    const question = new Question(box, PAGE, dataIn(box.querySelector("script")));
    if (question.predict) veil(question);
  }
  for (const box of document.querySelectorAll(".review")) new Review(box);
  for (const box of document.querySelectorAll(".saved-work")) offerSavedWork(box);
  showProgressInContents();
  startBackupOffers();
}
