// Looks an answer up in a version of a question, as bandit_lib.practice.questions laid it out.
// A verdict is [passed, why], where passed is null if there is nothing to judge.

function readings(typed, percent, rules) {
  const toAscii = (character) => rules.asciiEquivalents[character] ?? character;
  const text = typed.toLowerCase().trim().replace(/\s+/g, " ").replace(/./g, toAscii);
  const values = [];
  const match = text.match(rules.number);
  if (match) {
    const [, sign, top, bottom, perCent] = match.map((part = "1") => part.replace(",", "."));
    const value = Number(sign + top) / Number(bottom);
    values.push(...(perCent ? [value / 100] : percent ? [value / 100, value] : [value]));
  }
  if (text.match(rules.thousands)) values.push(text.replace(/[,. ]/g, "") / (percent ? 100 : 1));
  return values.filter(Number.isFinite);
}

function judgeNumber({ ranges, percent }, typed, rules) {
  const values = readings(typed, percent, rules);
  const range = ranges.find(([low, high]) => values.some((value) => low <= value && value <= high));
  if (range) return range.slice(2);
  return values.length ? [false, rules.unrecognised] : [null, rules.unreadable];
}

function judgeChoice({ options }, places, rules) {
  const chosen = options.filter((_, place) => places.includes(place));
  const mistaken = chosen.filter(([, right]) => !right);
  const reasons = (some) => some.map(([, , why]) => why).join("");
  if (!chosen.length) return [null, rules.nothingChosen];
  if (mistaken.length) return [false, reasons(mistaken)];
  if (chosen.length < options.filter(([, right]) => right).length) return [false, rules.incomplete];
  return [true, reasons(chosen)];
}

/** `given` is the typed text, or the places of the chosen options. */
export function judge(version, given, rules) {
  return version.options ? judgeChoice(version, given, rules) : judgeNumber(version, String(given), rules);
}

export function key({ options, answer, ranges }) {
  if (!options) return `<p><strong>${answer}</strong></p>${ranges[0][3]}`;
  const right = options.filter(([, isRight]) => isRight);
  return right.map(([option, , why]) => `<p><strong>${option}</strong></p>${why}`).join("");
}
