// Prints in the light theme, whichever theme the screen has.

const root = document.documentElement;
let screenTheme = null; // while printing

function setPrinting(isPrinting) {
  if (isPrinting === (screenTheme !== null)) return;
  [root.dataset.theme, screenTheme] = isPrinting ? ["light", root.dataset.theme] : [screenTheme, null];
  // A canvas is printed as it stands, so it is first drawn at the paper's width.
  // An unchanged figure prints its image instead.
  for (const chart of document.querySelectorAll("bandit-chart:not(.chart-figure:not(.changed) *)")) {
    chart.classList.toggle("printing", isPrinting);
    chart.draw();
  }
}

export function installPrintHandlers() {
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  // A preview of the print styles fires neither event.
  matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches));
}
