// The values under the pointer, as lines. A line is a list of texts, so that its labels can be typeset.
import { formatNumber } from "./dom.js";

const REACH = 24; // pixels
const MOST_LINES = 8;

export function describeAt(u, panel, left, top) {
  const write = (value) =>
    panel.y.percent ? `${formatNumber(100 * value, 3)}%` : formatNumber(value, 3);
  const labelled = panel.marks.filter((mark) => mark.label);
  const found = (labelled.some((mark) => mark.x) ? labelled : panel.marks)
    .filter((mark) => mark.x)
    .map((mark) => nearest(u, mark, left, top))
    .filter(({ mark, index, gap }) => index >= 0 && (gap <= REACH || spans(u, mark, left)))
    .slice(0, MOST_LINES);
  if (!found.length) return [];

  const closest = found.reduce((best, next) => (next.gap < best.gap ? next : best));
  // Named bars are categories, and what is scattered over one belongs to it.
  const names = panel.marks.some((mark) => mark.kind === "bars") ? [...new Map(panel.x.ticks).keys()] : [];
  const place = (at) => names.sort((a, b) => Math.abs(a - at) - Math.abs(b - at))[0] ?? at;
  const placeOf = ({ mark, index }) => (mark.kind === "bars" ? mark.x[index] : place(mark.x[index]));
  const x = placeOf(closest);
  const writeX = (at) => new Map(panel.x.ticks).get(at) ?? formatNumber(at);
  const rows = found.map(({ mark, index }) => {
    const [y, low, high] = [mark.y, mark.low, mark.high].map((values) => values?.[index]);
    let value = write(y);
    if (mark.kind === "band") value = `${write(low)} to ${write(high)}`;
    else if (Number.isFinite(low)) value += ` (${write(low)} to ${write(high)})`;
    const at = placeOf({ mark, index });
    const elsewhere = at === x ? [] : [" at ", writeX(at)];
    return [mark.label || panel.y.label, ...elsewhere, `: ${value}`];
  });
  const levels = labelled.filter((mark) => mark.kind === "level" && !mark.vertical);
  return [
    [panel.x.label, ": ", writeX(x)],
    ...rows,
    ...levels.map((mark) => [mark.label, `: ${write(mark.at)}`]),
  ];
}

function nearest(u, mark, left, top) {
  let best = { mark, index: -1, gap: Infinity, distance: Infinity };
  mark.x.forEach((x, index) => {
    if (!Number.isFinite(mark.y[index])) return;
    const gap = Math.abs(u.valToPos(x, "x") - left);
    const rise = mark.kind === "points" ? (u.valToPos(mark.y[index], "y") - top) / 4 : 0;
    const distance = Math.hypot(gap, rise);
    if (distance < best.distance) best = { mark, index, gap, distance };
  });
  return best;
}

function spans(u, mark, left) {
  const [x, margin] = [u.posToVal(left, "x"), (mark.width ?? 0) / 2];
  return mark.kind !== "points" && x >= mark.x[0] - margin && x <= mark.x.at(-1) + margin;
}
