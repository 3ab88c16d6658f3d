// Links to the exercises whose last check failed. They make no sense away from their chapters.
import { element } from "../dom.js";
import * as progress from "./progress.js";

/** Fill `box` with a link for each exercise that has a failed check. Return their number. */
export function listMissedExercises(box, checks) {
  const failedChecks = checks.filter(({ page, name }) => progress.recordOf(page, name)?.last === false);
  const firstChecks = failedChecks.filter(
    (check, index) => check.page !== failedChecks[index - 1]?.page || check.title !== failedChecks[index - 1].title,
  );
  const items = firstChecks.map(({ title, chapter, link }) =>
    element("li", "", Object.assign(element("a", "", title), { href: link }), `, in ${chapter}`),
  );
  const introduction = "You missed these exercises. Each stays here until you get it right in its chapter.";
  box.replaceChildren(...(items.length ? [element("p", "", introduction), element("ul", "", ...items)] : []));
  return items.length;
}
