// Lists the passages that match a search. search.py writes BOOK_PAGES, and Sphinx the stemmer.
// The theme loads a script of this name in every page, and twice in the search page.
var Search = { setIndex() {} }; // Sphinx's own index, which is empty, reports to this

addEventListener("DOMContentLoaded", () => {
  const WORD = /([\p{L}\p{N}]+)/u;
  const GREEK = { α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", σ: "sigma", τ: "tau" };
  const [BEFORE, LENGTH] = [80, 260]; // of an excerpt, in characters
  const place = document.querySelector(".bd-search-container #search-results");
  const query = new URLSearchParams(location.search).get("q")?.trim();
  if (!place || !query || place.hasChildNodes()) return;
  for (const field of document.querySelectorAll('input[name="q"]')) field.value = query;

  const stemmer = new Stemmer();
  const stems = new Map();
  const stem = (word) => stems.get(word) ?? stems.set(word, stemmer.stemWord(word)).get(word);
  const spelt = (text) => text.replace(/[αβγδεστ]/g, (letter) => GREEK[letter]);
  const folded = (text) => spelt(text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase());
  const wordsOf = (text) => folded(text).split(WORD).filter((_, i) => i % 2);
  const typed = [...new Set(wordsOf(query))];
  const telling = typed.filter((word) => !stopwords.includes(word));
  const sought = telling.length ? telling : typed;
  const fits = (word, term) => stem(word) === stem(term) || (term.length > 2 && word.startsWith(term));
  // Two adjacent words match their compound, in the text or in the query: "step size", "step-size", "stepsize".
  const isCompound = (word, first, second) => !!second && word.startsWith(first) && stem(word) === stem(first + second);
  const queryPairs = wordsOf(query).map((word, i, words) => [word, words[i + 1]]);
  const matchesAt = (words, i, term) =>
    fits(words[i], term) ||
    isCompound(term, words[i], words[i + 1]) ||
    queryPairs.some((pair) => pair.includes(term) && isCompound(words[i], ...pair));
  const foundIn = (words) => sought.filter((term) => words.some((_, i) => matchesAt(words, i, term)));

  // The character ranges of the matching words in a text.
  function findMatchRanges(text) {
    const tokens = [...text.matchAll(new RegExp(WORD, "gu"))];
    const words = tokens.map(([word]) => folded(word));
    return tokens.flatMap(({ index }, i) => {
      if (!sought.some((term) => matchesAt(words, i, term))) return [];
      const last = tokens[sought.some((term) => isCompound(term, words[i], words[i + 1])) ? i + 1 : i];
      return [[index, last.index + last[0].length]];
    });
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // The topic's best passage, if the topic has every word. Headings count most, then phrases.
  function match(page, topic) {
    const heading = wordsOf(topic.name);
    const named = foundIn(heading);
    const passages = topic.passages.map(([anchor, ...parts]) => {
      const words = wordsOf(parts.filter((_, i) => i % 2 === 0).join(" "));
      const found = foundIn(words);
      const isPhrase = ` ${words.join(" ")} `.includes(` ${wordsOf(query).join(" ")} `);
      return { anchor, parts, found, score: found.length / sought.length + isPhrase };
    });
    if (new Set([...named, ...passages.flatMap(({ found }) => found)]).size < sought.length) return [];
    if (named.length === sought.length) {
      const score = 4 + named.length / heading.length;
      return [{ page, topic, anchor: topic.anchor, parts: passages[0]?.parts ?? [], score }];
    }
    const best = passages.reduce((a, b) => (b.score > a.score ? b : a));
    const mentions = passages.filter(({ score }) => score === best.score).length;
    return [{ page, topic, ...best, score: best.score + named.length / sought.length - 0.2 / mentions }];
  }

  // A text as its matches, and the single words between them.
  function splitAtMatches(text) {
    const splitWords = (plain) => plain.split(/(?= )/).map((word) => ({ text: word }));
    const pieces = [];
    let offset = 0;
    for (const [start, end] of findMatchRanges(text)) {
      if (start < offset) continue;
      pieces.push(...splitWords(text.slice(offset, start)), { text: text.slice(start, end), isMatch: true });
      offset = end;
    }
    return [...pieces, ...splitWords(text.slice(offset))];
  }

  // The words around the first match. A formula is kept whole.
  function excerpt(parts) {
    const pieces = parts.flatMap((part, i) => (i % 2 ? [{ text: part, isFormula: true }] : splitAtMatches(part)));
    const size = (from, to) => pieces.slice(from, to).reduce((sum, { text }) => sum + Math.min(text.length, 20), 0);
    const first = Math.max(0, pieces.findIndex(({ isMatch }) => isMatch));
    let [start, end] = [first, first];
    while (start > 0 && size(start, first) < BEFORE) start--;
    while (end < pieces.length && size(start, end) < LENGTH) end++;
    const shown = pieces.slice(start, end).map(({ text, isFormula, isMatch }) =>
      isFormula ? element("span", { className: "math" }, `\\(${text}\\)`) : isMatch ? element("mark", {}, text) : text,
    );
    const goesOn = end < pieces.length || /[\p{L},]$/u.test(parts.at(-1) ?? "");
    return element("p", { className: "context" }, start ? "…" : "", ...shown, goesOn ? " …" : "");
  }

  function item({ page, topic, anchor, parts }) {
    const title = topic.name === page.title ? page.title : `${page.title} › ${topic.name}`;
    return element("li", {}, element("a", { href: `${page.link}#${anchor}` }, title), excerpt(parts));
  }

  const results = sought.length ? BOOK_PAGES.flatMap((page) => page.topics.flatMap((topic) => match(page, topic))) : [];
  results.sort((a, b) => b.score - a.score);
  const count = results.length === 1 ? "One passage matches." : `${results.length} passages match.`;
  const summary = results.length ? count : "Nothing matches. Check the spelling, or try fewer words.";
  const list = element("ul", { className: "search" }, ...results.map(item));
  place.append(element("p", { className: "search-summary", role: "status" }, summary), list);
  typesetMath(list);
});
