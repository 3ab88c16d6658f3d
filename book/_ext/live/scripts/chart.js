// <bandit-chart> draws a resolved chart description (see bandit_lib/plotting/layout.py).
// uPlot supplies axes, scales and the cursor; marks.js paints inside them.
import "./language.js";
import uPlot from "uplot";
import { element, formatNumber } from "./dom.js";
import { describeAt } from "./hover.js";
import { createLabel } from "./labels.js";
import { paint } from "./marks.js";

const ROUND_STEPS = Array.from({ length: 30 }, (_, index) => index - 14).flatMap((power) =>
  [1, 2, 5].map((digit) => Number(`${digit}e${power}`)),
);
const INKS = [
  { text: "#333333", grid: "#E6E6E6" },
  { text: "#CED6DD", grid: "#30363D" },
];

const font = (size) => `${Math.round(size)}px system-ui, sans-serif`;
const charts = () => document.querySelectorAll("bandit-chart");

new MutationObserver(() => charts().forEach((chart) => chart.refresh())).observe(
  document.documentElement,
  { attributeFilter: ["data-theme"] },
);

export class BanditChart extends HTMLElement {
  plots = [];
  legend = element("div", "chart-legend");
  panels = element("div", "chart-panels");

  connectedCallback() {
    if (this.firstChild) return;
    this.append(this.legend, this.panels);
    if (this.dataset.chart) this.layOut(JSON.parse(this.dataset.chart));
    new ResizeObserver(() => this.refresh()).observe(this.panels);
  }

  disconnectedCallback() {
    queueMicrotask(() => this.isConnected || this.plots.splice(0).forEach((plot) => plot.destroy()));
  }

  get isDark() {
    return document.documentElement.dataset.theme === "dark";
  }

  get setting() {
    return `${this.panels.clientWidth} × ${this.panels.clientHeight}, ${this.isDark}`;
  }

  /** Draw again, if the size or the theme is not the one drawn for. */
  refresh() {
    if (this.setting !== this.drawnFor) this.draw();
  }

  /** Show another description. Resolves once it is on the canvas. */
  async show(description) {
    this.layOut(description);
    await this.draw();
  }

  layOut(description) {
    this.description = description;
    this.style.setProperty("--panels", description.panels.length);
    this.style.setProperty("--pairs", Math.ceil(description.panels.length / 2));
    this.legend.replaceChildren(...description.legend.map((entry) => legendEntry(entry, description)));
    this.panels.replaceChildren(...description.panels.map(() => element("div", "chart-panel")));
  }

  draw() {
    for (const plot of this.plots.splice(0)) plot.destroy();
    this.drawnFor = this.setting;
    if (!this.description || !this.clientWidth) return null;
    // `shade` picks one of a colour's two. Strokes and lettering grow with the element's font.
    const look = { shade: Number(this.isDark), zoom: parseFloat(getComputedStyle(this).fontSize) / 16 };
    const drawPanel = (panel, index) =>
      new Promise((done) => this.plots.push(plot(this.panels.children[index], panel, this.description, look, done)));
    return Promise.all(this.description.panels.map(drawPanel));
  }
}

function legendEntry({ swatch: kind, label, colour, style }, description) {
  const swatch = element("span", `swatch swatch-${kind} swatch-${style}`);
  swatch.style.setProperty("--light", colour[0]);
  swatch.style.setProperty("--dark", colour[1]);
  return element("span", "", swatch, createLabel(label, description));
}

function plot(box, panel, description, look, done) {
  const zoomed = (pixels) => Math.round(pixels * look.zoom);
  const short = box.clientHeight < zoomed(220);
  const tip = element("div", "chart-tip");
  const labelLayer = element("div", "chart-labels");
  const options = {
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [10, 18, 0, 0].map(zoomed),
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: { x: scale(panel.x), y: scale(panel.y) },
    axes: [
      axis(panel.x, description, look, { size: zoomed(short ? 22 : 28), space: zoomed(46) }),
      axis(panel.y, description, look, { size: zoomed(50), space: zoomed(short ? 22 : 36) }),
    ],
    series: [{}, { paths: () => null, points: { show: false } }],
    hooks: {
      draw: [(u) => paint(u, panel.marks, look), (u) => drawAxisLabels(u, labelLayer, panel, description, look), done],
      setCursor: [(u) => hover(u, panel, description, tip)],
    },
  };
  const made = new uPlot(options, [panel.x.limits, panel.y.limits], box);
  made.over.append(tip);
  made.root.append(labelLayer);
  return made;
}

function scale({ limits, log }) {
  return { time: false, distr: log ? 3 : 1, range: () => limits };
}

function axis({ limits, log, percent, ticks }, description, { shade, zoom }, spacing) {
  const { text, grid } = INKS[shade];
  const write = (value) => (percent ? `${formatNumber(100 * value)}%` : formatNumber(value, 7));
  const named = new Map(ticks?.map(([at, label]) => [at, needsElement(label, description) ? "" : label]));
  const places = named.size ? [...named.keys()] : log ? logTicks(limits) : null;
  return {
    ...spacing,
    incrs: ROUND_STEPS,
    ...(places && { splits: () => places, filter: (_, splits) => splits }),
    values: (_, splits) => splits.map((value) => named.get(value) ?? write(value)),
    label: "", // keeps room for drawAxisLabels
    labelSize: Math.round(20 * zoom),
    font: font(12 * zoom),
    gap: 3,
    stroke: text,
    grid: { stroke: grid, width: 1 },
    ticks: { stroke: grid, width: 1, size: 4 },
  };
}

const needsElement = (text, { labelParts }) => labelParts.some(([label]) => label === text);

/** Put the axes' names, and the ticks that a canvas cannot typeset, into `layer`, which lies over it. */
function drawAxisLabels(u, layer, { x, y }, description, { shade, zoom }) {
  const [left, top, width, height] = ["left", "top", "width", "height"].map((key) => u.bbox[key] / devicePixelRatio);
  // A label stays within the panel's `length`, and is narrowed if it is longer, as on a phone.
  const addLabel = (text, className, centre, length, offset) => {
    const fitLabel = () => {
      const size = label.offsetWidth + 10 * zoom;
      const half = Math.min(size, length) / 2;
      label.style.setProperty("--centre", `${Math.min(Math.max(centre, half), length - half)}px`);
      label.style.setProperty("--scale", Math.min(1, length / size));
    };
    const label = element("div", className, createLabel(text, description, fitLabel));
    label.style.setProperty("--offset", `${offset}px`);
    label.style.color = INKS[shade].text;
    layer.append(label);
    return fitLabel;
  };
  const ticks = x.ticks.filter(([at, text]) => needsElement(text, description) && at >= x.limits[0] && at <= x.limits[1]);
  layer.replaceChildren();
  const fitters = [
    addLabel(x.label, "chart-x-label", left + width / 2, u.width, u.height - 11 * zoom),
    addLabel(y.label, "chart-y-label", top + height / 2, u.height, 11 * zoom),
    ...ticks.map(([at, text]) => addLabel(text, "chart-tick", left + u.valToPos(at, "x"), u.width, top + height + 13 * zoom)),
  ];
  for (const fitLabel of fitters) fitLabel();
}

function logTicks([low, high]) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const ticks = [];
  for (let power = first; power <= last; power += Math.ceil((last - first) / 6)) {
    for (const digit of high < 150 * low ? [1, 2, 5] : [1]) ticks.push(Number(`${digit}e${power}`));
  }
  return ticks.filter((tick) => tick >= low * 0.999 && tick <= high * 1.001);
}

function hover(u, panel, description, tip) {
  const { left, top } = u.cursor;
  const lines = left < 0 ? [] : describeAt(u, panel, left, top);
  tip.replaceChildren(...lines.map((line) => element("div", "", ...line.map((text) => createLabel(text, description)))));
  // In the corner furthest from the pointer, so that it hides nothing of interest.
  tip.classList.toggle("on-left", left > u.over.clientWidth / 2);
  tip.classList.toggle("below", top < u.over.clientHeight / 2);
}
