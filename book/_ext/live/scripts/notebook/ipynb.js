// Reads and writes a students' notebook. Errors' messages are for the student.

export const MAX_KEPT = 2e6; // characters
const MAX_CELLS = 300;
const LINK_TO_A_PAGE = /\]\(([\w./-]+)\.(?:md|ipynb)(#[\w-]*)?\)/g;
export const ANSWER_PLACEHOLDER = "_Type your answer here, replacing this text._";

const isObject = (value) => value?.constructor === Object;
const joined = (source) => [source].flat().join("").replace(/\r\n?/g, "\n");
export const getTags = (cell) => [cell.metadata.tags ?? []].flat();

export const titleOf = ({ cells }) =>
  cells
    .find((cell) => cell.cell_type === "markdown")
    ?.source.match(/^# (.*)/m)?.[1]
    .trim() ?? "";

/** Return a file's notebook. */
export function parse(text) {
  if (!text.trim()) throw new Error("This file is empty.");
  try {
    return checked(JSON.parse(text));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(
      "This file is damaged, or is not a notebook. Choose a file that ends in .ipynb.",
    );
  }
}

export function checked(file) {
  if (file?.worksheets)
    throw new Error("This notebook has an old format. Open and save it in JupyterLab first.");
  if (!Array.isArray(file?.cells))
    throw new Error("This file is not a notebook. Choose one that ends in .ipynb.");
  if (file.cells.length > MAX_CELLS)
    throw new Error(`This notebook has over ${MAX_CELLS} cells, too many for the page.`);
  const cells = file.cells.map((cell, index) => {
    const { cell_type, source, id, metadata, attachments, execution_count, outputs } = cell ?? {};
    if (
      !["code", "markdown", "raw"].includes(cell_type) ||
      [source].flat().some((line) => typeof line !== "string")
    ) {
      throw new Error(`Cell ${index + 1} of this notebook is damaged.`);
    }
    const pictures = isObject(attachments) ? { attachments } : {};
    const results = {
      execution_count: Number.isInteger(execution_count) ? execution_count : null,
      outputs: Array.isArray(outputs) ? outputs : [],
    };
    return {
      cell_type,
      id,
      metadata: isObject(metadata) ? metadata : {},
      source: joined(source),
      ...(cell_type === "code" ? results : pictures),
    };
  });
  if (!cells.some(({ cell_type, source }) => cell_type === "code" && /^grader = /m.test(source))) {
    throw new Error(
      "This notebook is not a student’s copy of an assignment: it has no self-checks.",
    );
  }
  const notebook = { metadata: isObject(file.metadata) ? file.metadata : {}, cells };
  if (JSON.stringify(stripOutputs(notebook)).length > MAX_KEPT) {
    throw new Error(
      `This notebook’s text and pictures are over ${MAX_KEPT / 1e6} MB, too much for the page to keep.`,
    );
  }
  return notebook;
}

export const clearOutputs = (cell) =>
  cell.cell_type === "code" ? { ...cell, execution_count: null, outputs: [] } : cell;

/** Return the notebook without its outputs, or the widget state that they refer to. */
export const stripOutputs = ({ metadata, cells }) => ({
  metadata: { ...metadata, widgets: undefined },
  cells: cells.map(clearOutputs),
});

/** Return Markdown whose links to the book's pages lead to the site, from wherever it is read. */
export const linkedToSite = (text) =>
  text.replace(LINK_TO_A_PAGE, (_, page, anchor = "") => `](${new URL(`${page}.html${anchor}`, location.href)})`);

/** The same for all of a notebook's text, apart from the student's own. */
export function withFullLinks(notebook) {
  const linked = (cell) =>
    cell.cell_type === "markdown" && !getTags(cell).includes("answer")
      ? { ...cell, source: linkedToSite(cell.source) }
      : cell;
  return { ...notebook, cells: notebook.cells.map(linked) };
}

/** Return the text of a file that Jupyter opens. */
export function serialise({ metadata, cells }) {
  const ids = new Set();
  const written = cells.map((cell, index) => {
    let id =
      typeof cell.id === "string" && /^[\w-]{1,50}$/.test(cell.id) ? cell.id : `cell-${index}`;
    if (ids.has(id)) id += `-${index}`;
    ids.add(id);
    const { cell_type, metadata, source, attachments, execution_count, outputs } = cell;
    const lines = source.split(/(?<=\n)/);
    return { cell_type, id, metadata, source: lines, attachments, execution_count, outputs };
  });
  return `${JSON.stringify({ cells: written, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
}
