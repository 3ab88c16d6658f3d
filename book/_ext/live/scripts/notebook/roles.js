// Decides which cells of an assignment's notebook the student can edit. As in the grader, a written
// answer is the text under a question's heading that the assignment did not supply.
import { ANSWER_PLACEHOLDER, getTags } from "./ipynb.js";

const HEADING = /^## [\d. ]*(.*?)(?: \([^()]*\))?$/gm; // captures the title, without number or points
const NUMBERED_HEADING = /^## \d/m;
const QUESTION_CHECK = /^grader\.check\(\s*["']/m;
const RELEASED_ID = /^\d{3}$/; // a release numbers its cells, and an editor gives new ones other ids

const isText = (cell) => cell.cell_type !== "code";
const isPlaceholder = (cell) => isText(cell) && cell.source.trim() === ANSWER_PLACEHOLDER;
const isMarkedAnswer = (cell) =>
  isPlaceholder(cell) || (isText(cell) && getTags(cell).includes("answer"));

/** Remove what differs between the copies of one master: link targets and line breaks. */
const normaliseWording = ({ source }) =>
  source
    .replace(/(?<!!)\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/\s+/g, " ")
    .trim();

/** Group the cells under their `##` headings. The first section has no title. */
function splitSections(cells, canStartSection = () => true) {
  const sections = [{ title: "", cells: [] }];
  for (const cell of cells) {
    const heading = [...cell.source.matchAll(HEADING)].at(-1);
    if (heading && isText(cell) && !isMarkedAnswer(cell) && canStartSection(cell)) {
      sections.push({ title: heading[1], headingCell: cell, cells: [] });
    }
    sections.at(-1).cells.push(cell);
  }
  return sections;
}

/**
 * Return a part for each cell of `notebook`, given the book's copy of the assignment. Its `role` is
 * "helper", "code", "answer", "text", or "editable-text" for text that may be either the student's
 * or an instructor's. An editable part has its `original` text, and the `name` of its saved work.
 */
export function assignRoles(notebook, bookNotebook) {
  const bookWordings = new Set(bookNotebook.cells.filter(isText).map(normaliseWording));
  const writtenTitles = splitSections(bookNotebook.cells)
    .filter(({ cells }) => cells.some(isPlaceholder))
    .map(({ title }) => title);
  const isInBook = (cell) => bookWordings.has(normaliseWording(cell));
  const isReleased = (cell) => RELEASED_ID.test(cell.id);
  const hasReleasedIds = notebook.cells.some(isReleased);
  const isAdded = (cell) => hasReleasedIds && !isReleased(cell) && !isInBook(cell);

  const nameCounts = new Map();
  function createName(stem) {
    nameCounts.set(stem, (nameCounts.get(stem) ?? 0) + 1);
    return `${stem}#${nameCounts.get(stem)}`;
  }

  function createCodePart(cell) {
    const original = cell.source;
    if (getTags(cell).includes("remove-cell")) return { cell, role: "helper", original };
    const defined = original.match(/^(?:(?:def|class) (\w+)|(\w+) = )/m);
    const name = createName(defined?.[1] ?? defined?.[2] ?? original.split("\n")[0]);
    return { cell, role: "code", original, name };
  }

  function createTextPart(cell, role, section) {
    if (role === "text") return { cell, role };
    const original = isPlaceholder(cell) ? "" : cell.source;
    // The book's cells can move between editions. Those of an opened file cannot.
    const isNamedByTitle = isMarkedAnswer(cell) || !original.trim();
    const name = isNamedByTitle ? createName(section.title) : `cell ${notebook.cells.indexOf(cell)}`;
    return { cell, role, original, name, section };
  }

  function createParts(section) {
    const { title, headingCell, cells } = section;
    const hasCheck = cells.some((cell) => !isText(cell) && QUESTION_CHECK.test(cell.source));
    const isWritten =
      writtenTitles.includes(title) ||
      cells.some(isMarkedAnswer) ||
      (!hasCheck && NUMBERED_HEADING.test(headingCell?.source ?? ""));
    // A release puts the placeholder after all the text of its question.
    const isQuestionText = (cell) =>
      cell === headingCell ||
      (isReleased(cell) && cells.some((other) => isText(other) && isReleased(other) && other.id > cell.id));

    function getTextRole(cell) {
      if (isMarkedAnswer(cell)) return "answer";
      if (isInBook(cell) || !headingCell) return "text";
      if (isWritten && !isQuestionText(cell)) return "answer";
      return isWritten || !hasCheck || isAdded(cell) ? "editable-text" : "text";
    }

    const parts = cells.map((cell) =>
      isText(cell) ? createTextPart(cell, getTextRole(cell), section) : createCodePart(cell),
    );
    if (writtenTitles.includes(title) && !parts.some(({ role }) => role === "answer")) {
      const cell = { cell_type: "markdown", metadata: {}, source: ANSWER_PLACEHOLDER };
      parts.push(createTextPart(cell, "answer", section)); // the student deleted the placeholder
    }
    return parts;
  }

  // A heading that the student added, such as "## My answer", belongs to the question above it.
  const canStartSection = (cell) => !isAdded(cell) || NUMBERED_HEADING.test(cell.source);
  return splitSections(notebook.cells, canStartSection).flatMap(createParts);
}

/** Return a part's cell with `text` as its source. The tag identifies an answer when it is reopened. */
export function fillCell({ cell, role }, text) {
  if (role !== "answer") return { ...cell, source: text ?? cell.source };
  const tags = [...new Set([...getTags(cell), "answer"])];
  const source = text.trim() || text === cell.source ? text : ANSWER_PLACEHOLDER;
  return { ...cell, metadata: { ...cell.metadata, tags }, source };
}
