// Paints a panel's marks on uPlot's canvas, in the manner of bandit_lib/plotting/drawing.py.

const DASHES = { solid: [], faint: [], dashed: [7, 4.5], dotted: [1.8, 3.6] };
const WHISKER_INKS = ["#1A1A1A", "#ECECEC"];
const FAR = 1e5; // pixels; canvases mishandle much larger coordinates

export function paint(u, marks, { shade, zoom }) {
  const { ctx, bbox } = u;
  const place = (key) => (value) => {
    if (!Number.isFinite(value)) return NaN;
    // On a logarithmic axis, what is not positive lies off the low end.
    const shown = u.scales[key].distr === 3 ? Math.max(value, 1e-300) : value;
    return Math.min(FAR, Math.max(-FAR, u.valToPos(shown, key, true)));
  };
  const unit = devicePixelRatio * zoom;
  const pen = { ctx, bbox, shade, unit, x: place("x"), y: place("y") };
  for (const mark of marks) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top - pen.unit, bbox.width, bbox.height + 2 * pen.unit);
    ctx.clip();
    ctx.fillStyle = ctx.strokeStyle = mark.colour[shade];
    ctx.lineJoin = "bevel";
    ctx.lineWidth = (mark.style === "faint" ? 1 : 1.8) * pen.unit;
    ctx.setLineDash(DASHES[mark.style].map((length) => length * pen.unit));
    PAINTERS[mark.kind](pen, mark, mark.style === "faint" ? 0.4 : 1);
    ctx.restore();
  }
}

/** Split the points into unbroken stretches, since a missing value leaves a gap. */
function stretches(pen, xs, ...heights) {
  const found = [[]];
  for (let i = 0; i < xs.length; i++) {
    const point = [pen.x(xs[i]), ...heights.map((values) => pen.y(values[i]))];
    if (point.some(Number.isNaN)) found.push([]);
    else found.at(-1).push(point);
  }
  return found.filter((points) => points.length);
}

function band(pen, mark) {
  const { ctx } = pen;
  ctx.globalAlpha = 0.22;
  for (const points of stretches(pen, mark.x, mark.low, mark.high)) {
    ctx.beginPath();
    for (const [x, low] of points) ctx.lineTo(x, low);
    for (const [x, , high] of points.reverse()) ctx.lineTo(x, high);
    ctx.fill();
  }
}

function line(pen, mark, alpha) {
  if (mark.low) band(pen, mark);
  pen.ctx.globalAlpha = alpha;
  for (const points of stretches(pen, mark.x, mark.y)) stroke(pen, points);
}

function stroke({ ctx }, points) {
  ctx.beginPath();
  for (const [x, y] of points) ctx.lineTo(x, y);
  ctx.stroke();
}

function whiskers(pen, mark) {
  if (!mark.low) return;
  pen.ctx.globalAlpha = 1;
  pen.ctx.lineWidth = 1.4 * pen.unit;
  pen.ctx.setLineDash([]);
  for (const [x, low, high] of stretches(pen, mark.x, mark.low, mark.high).flat()) {
    stroke(pen, [[x, low], [x, high]]);
  }
}

function points(pen, mark, alpha) {
  const { ctx } = pen;
  ctx.globalAlpha = alpha;
  for (const [x, y] of stretches(pen, mark.x, mark.y).flat()) {
    ctx.beginPath();
    ctx.arc(x, y, (alpha < 1 ? 2 : 3.3) * pen.unit, 0, 2 * Math.PI);
    ctx.fill();
  }
  whiskers(pen, mark);
}

function bars(pen, mark, alpha) {
  const { ctx } = pen;
  ctx.globalAlpha = 0.85 * alpha;
  ctx.beginPath();
  mark.x.forEach((x, i) => {
    const [left, right] = [pen.x(x - mark.width / 2), pen.x(x + mark.width / 2)];
    ctx.rect(left, pen.y(0), right - left, pen.y(mark.y[i]) - pen.y(0));
  });
  ctx.fill();
  ctx.strokeStyle = WHISKER_INKS[pen.shade];
  whiskers(pen, mark);
}

function level(pen, mark, alpha) {
  const { left, top, width, height } = pen.bbox;
  const [x, y] = [pen.x(mark.at), pen.y(mark.at)];
  pen.ctx.globalAlpha = alpha;
  stroke(pen, mark.vertical ? [[x, top], [x, top + height]] : [[left, y], [left + width, y]]);
}

// One for each of SHAPES in bandit_lib/plotting/series.py.
const PAINTERS = { line, band, points, bars, level };
