// Keeps a picture out of sight until the reader has guessed, or has come for the picture itself.
import { decodeFragment } from "../fragment.js";

function isSought(veiled) {
  const linked = [...new URLSearchParams(location.search).keys()].map((key) => key.split(".")[0]);
  const ids = [decodeFragment(), ...linked.map((name) => `explorer-${name}`)];
  return ids.some((id) => veiled.contains(document.getElementById(id)));
}

export function veil(question) {
  const veiled = question.box.nextElementSibling;
  const skip = question.addButton("Skip, and show me", () => {
    lift();
    veiled.tabIndex = -1; // the button has gone, so the keyboard's place moves on
    veiled.focus({ preventScroll: true });
  });
  function lift() {
    veiled.hidden = false;
    skip.hidden = true;
  }
  question.box.addEventListener("verdict", lift);
  veiled.addEventListener("beforematch", lift);
  addEventListener("hashchange", () => isSought(veiled) && lift());
  if (question.tried || isSought(veiled)) {
    lift();
    if (veiled.querySelector(":target")) veiled.querySelector(":target").scrollIntoView();
  }
}
