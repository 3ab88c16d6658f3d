// Requests persistent storage, and offers a backup file while the browser has not granted it.
// WebKit grants it only to sites that its seven-day eviction already exempts, such as Home Screen
// apps, so in a Safari tab the file is the only protection.
import { button, element } from "../dom.js";
import { download } from "../files.js";
import * as store from "../store.js";

// Shorter than Safari's seven days. Firefox shows a prompt at each request, so requests wait too.
const REMINDER_INTERVAL_MS = 6 * 24 * 60 * 60 * 1000;
const MIN_ANSWER_COUNT = 5; // before a right answer to a question brings a reminder
const STATE_KEY = `${store.DEVICE_PREFIX}backup`; // {isBackedUp, requestedAt, remindedAt}
const WARNING =
  "Your work is kept only in this browser, which may erase it. Safari can do so after seven days away.";

let isPersistent = null; // null until the browser has answered

const getState = () => store.get(STATE_KEY) ?? {};
const updateState = (changes) => store.set(STATE_KEY, { ...getState(), ...changes });
const isDue = (timestamp = 0) => Date.now() - timestamp >= REMINDER_INTERVAL_MS;
const hasWork = () => store.keys("work/").length + store.keys("progress/").length > 0;
const needsBackup = () => isPersistent === false && !getState().isBackedUp && hasWork();

/** Download all progress and work as one file, and return the file's name. */
export function saveBackup() {
  const fileName = `action-value-methods-${new Date().toISOString().slice(0, 10)}.json`;
  download(fileName, store.exportAll());
  updateState({ isBackedUp: true });
  return fileName;
}

function createOffer(...extraButtons) {
  const confirmation = Object.assign(element("p", "backup-saved"), { tabIndex: -1 });
  const saveButton = button("Save a backup", () => {
    offer.before(confirmation); // first, because saving removes the offer
    confirmation.textContent = `Saved as ${saveBackup()}. To restore it, press “Load a file” on the Review page.`;
    confirmation.focus({ preventScroll: true });
  });
  const buttons = element("div", "live-buttons", saveButton, ...extraButtons);
  const offer = element("div", "backup-offer", element("p", "", WARNING), buttons);
  return offer;
}

/** Show an offer at the end of the page, and at most once in six days under a passed check. */
export function startBackupOffers() {
  const standingOffer = createOffer();
  const reminder = createOffer(button("Not now", () => reminder.remove()));

  function updateOffers() {
    if (!needsBackup()) {
      standingOffer.remove();
      reminder.remove();
    } else if (!standingOffer.isConnected) {
      document.querySelectorAll(".backup-saved").forEach((confirmation) => confirmation.remove());
      const review = document.querySelector(".review");
      if (review) review.after(standingOffer);
      else document.querySelector("article")?.append(standingOffer);
    }
  }

  /** `method` is "persisted", which only queries, or "persist". Plain HTTP has neither. */
  async function queryPersistence(method) {
    isPersistent = (await navigator.storage?.[method]?.().catch(() => false)) ?? false;
    updateOffers();
  }

  store.watchEdits(() => {
    const { isBackedUp, requestedAt } = getState();
    if (isBackedUp) updateState({ isBackedUp: false });
    if (isPersistent || !isDue(requestedAt)) return;
    updateState({ requestedAt: Date.now() });
    queryPersistence("persist");
  });

  function remindAfterPass({ target, detail: passed }) {
    const isTooEarly = target.matches(".question") && store.keys("progress/").length < MIN_ANSWER_COUNT;
    // The review page has its own offer, and a prediction leads straight on to its picture.
    const wouldInterrupt = target.matches(".review *, [data-kind=Predict]");
    if (!passed || isTooEarly || wouldInterrupt || !needsBackup() || !isDue(getState().remindedAt)) return;
    updateState({ remindedAt: Date.now() });
    target.after(reminder);
  }

  document.addEventListener("verdict", remindAfterPass, { capture: true });
  store.watch("", updateOffers);
  queryPersistence("persisted");
}
