// Brings a chapter's listings, solutions, explorers' code and exercises to life.
import { button, copy, element } from "../dom.js";
import { keep } from "../practice/progress.js";
import { PAGE, watch } from "../store.js";
import { CodeCell, Exercise } from "./cell.js";
import { EditedExplorer } from "./edited-explorer.js";
import { offerOwnTable } from "./own-table.js";
import { scratchSection } from "./scratch.js";
import { showStrays, strays, Work } from "./work.js";

const PREFIX = `work/${PAGE}/`;

export function startChapter(program, python, loadEditor) {
  const [cells, explorers, works] = [[], [], new Map()];
  const updateExplorers = () => explorers.forEach((explorer) => explorer.updateIfNeeded());
  for (const spec of program) {
    const box = document.getElementById(`cell-${spec.id}`);
    if (!box) continue;
    const work = new Work(PREFIX + (spec.exercise ?? `cell-${spec.id}`), spec.starter ?? spec.source);
    works.set(spec.id, work);
    const visible = [...works]; // a cell never depends on one below it
    const getEdits = () =>
      Object.fromEntries(visible.filter(([, each]) => each.isEdited).map(([id, { text }]) => [id, text]));
    const call = (name, options) => {
      const edits = JSON.stringify(getEdits());
      return python.call(name, () => [spec.id, edits], options);
    };
    const figure = box.closest(".cell")?.querySelector(".explorer");
    const run = async (_, options) => {
      const outcome = await call("run", options);
      return explorer && outcome.explorer ? explorer.drawInRun(options) : outcome;
    };
    const cell = spec.exercise
      ? createExercise(box, spec, work, python, (_, options) => call("check", options))
      : createListing(box, spec, work, python, run, cells.length + 1);
    const explorer = figure && new EditedExplorer(figure, cell, spec.id, getEdits);
    cells.push(cell);
    if (explorer) explorers.push(explorer);
    if (!spec.exercise) followDependencies(cell, spec.dependencies, new Map(visible.slice(0, -1)));
    box.addEventListener("put-back", updateExplorers);
    box.addEventListener("finished", ({ detail }) => detail.error || figure || updateExplorers());
    const open = () => loadEditor().then(() => cell.open());
    const fold = box.closest("details:not([open])");
    // An edit opens at once, so that it can be marked while it is folded away.
    if (fold && cell.work.record.text === null) fold.addEventListener("toggle", open, { once: true });
    else open();
    if (spec.id === "scratch") {
      const about = "It knows the names that the cells above define, with your edits and answers. Each run starts afresh.";
      box.closest("section").append(scratchSection(box.parentElement, about));
    }
    if (spec.ownTable) offerOwnTable(cell, cells, python);
  }
  const lost = element("div");
  document.querySelector("article").append(lost);
  const findStrays = () => showStrays(lost, strays(PREFIX, [...works.values()]));
  findStrays();
  watch(PREFIX, (key) => cells.some(({ work }) => work.key === key) || setTimeout(findStrays));
}

/** Mark a listing's output as outdated when a cell that it depends on is edited. */
function followDependencies(cell, dependencies, worksAbove) {
  const markEdits = () =>
    cell.box.classList.toggle("uses-edits", dependencies.some((id) => worksAbove.get(id)?.isEdited));
  cell.box.addEventListener("finished", ({ detail }) => (dependencies = detail.dependencies ?? dependencies));
  for (const [id, work] of worksAbove) {
    let { text } = work;
    watch(work.key, () => {
      if (text !== (text = work.text) && dependencies.includes(id)) cell.changed();
      markEdits();
    });
  }
  markEdits();
}

function createExercise(box, { exercise: name }, work, python, check) {
  box.addEventListener("verdict", ({ detail }) =>
    keep(PAGE, `exercise:${name}`, { passed: detail }),
  );
  return new Exercise(box, work, `Your code for ${name}`, python, check);
}

function createListing(box, { id }, work, python, run, number) {
  const label = id === "scratch" ? "Scratch cell" : `Code cell ${number}`;
  const cell = new CodeCell(box, work, label, python, run);
  const copyButton = button("Copy", () => copy(work.text, copyButton));
  if (isSecureContext) cell.backButton.after(copyButton); // elsewhere there is no clipboard
  return cell;
}
