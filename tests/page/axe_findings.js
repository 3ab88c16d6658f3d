// axe-core's serious findings in the whole page, theme included.
async () => {
  const GRAVE = ["serious", "critical"];

  // An editor is news if it scrolls unlike, or has a kind of token unseen in, its kind of place.
  const seen = new Set();
  function isRepeat(editor) {
    const { scrollWidth, clientWidth } = editor.querySelector(".cm-scroller");
    let place = `${scrollWidth > clientWidth}`;
    for (let box = editor; box; box = box.parentElement) place += `/${box.className}`;
    const before = seen.size;
    for (const part of editor.querySelectorAll("*")) seen.add(`${place} ${part.className}`);
    return seen.size === before;
  }

  // Most of a chapter's elements are those repeats, the insides of formulas, for which axe has no
  // rule, and listings that editors have replaced. They step out, as excluding them is slower.
  const unread = [
    ...document.querySelectorAll("mjx-math, math > *, .has-editor > [class*=highlight]"),
    ...[...document.querySelectorAll(".cm-editor")].filter(isRepeat),
  ];
  const places = unread.map(() => new Comment());
  unread.forEach((each, i) => each.replaceWith(places[i]));

  // axe would leave a live range for each text, and each slows every later change to the page.
  const range = new Range();
  document.createRange = () => (range.setEnd(document, 0), range);
  const slight = axe._audit.rules.filter(({ impact }) => impact && !GRAVE.includes(impact));
  const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));
  const options = { rules, resultTypes: ["violations"], selectors: false, preload: false };
  const { violations } = await axe.run(options);
  delete document.createRange;

  unread.forEach((each, i) => places[i].replaceWith(each));
  return violations
    .filter(({ impact }) => GRAVE.includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes.length} like ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`);
}
