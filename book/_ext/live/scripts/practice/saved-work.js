// Saves all progress and work to a file, loads such a file, and clears the browser's store.
import { onActions } from "../dom.js";
import { onFile } from "../files.js";
import * as store from "../store.js";
import { saveBackup } from "./backup.js";
import { merge } from "./progress.js";

export function offerSavedWork(box) {
  const [picker, confirmation] = [box.querySelector("input"), box.querySelector(".confirmation")];
  const message = box.querySelector(".live-message");
  const say = (text, isWell = true) => ((message.textContent = text), message.classList.toggle("all-well", isWell));
  const focus = (action) => box.querySelector(`[data-action=${action}]`).focus();
  const close = () => ((confirmation.hidden = true), focus("clear"));
  onActions(box, {
    save: saveBackup,
    load: () => picker.click(),
    clear: () => ((confirmation.hidden = false), say(""), focus("keep")),
    keep: close,
    confirm: () => (store.clear(), close(), say("Your progress and work are cleared from this browser.")),
  });
  let failing;
  store.watchFailure((now) => (failing = now));
  async function load(file) {
    store.importAll(await file.text(), merge);
    if (failing) say("This browser has no room to keep all of that file. Keep the file.", false);
    else say(`${file.name} is loaded, and joined to what was here.`);
  }
  onFile(picker, load, (why) => say(`${why} Nothing was changed.`, false));
}
