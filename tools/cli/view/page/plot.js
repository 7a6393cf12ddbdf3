// Axes, labels and the cursor, which every panel shares. Text from the run is only ever set as text.

const INK = {grid: "#1e2636", frame: "#303a50", label: "#8793a9", cursor: "#dbe2ef88"};
const TRACES = ["#5cc8ff", "#ffb454", "#5fd9a3", "#ff7b9c", "#b79cff", "#e6e07a", "#6fe3e1", "#c9d1d9"];

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// 1, 2 or 5 times a power of ten.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * 0.999);
}

// With the digits that `resolution` calls for, and a prefix that suits `size`.
function quantity(value, unit, resolution, size = Math.abs(value)) {
  if (!Number.isFinite(value)) return String(value);
  const prefixes = {Hz: [[1e9, "G"], [1e6, "M"], [1e3, "k"], [0, ""]], s: [[1, ""], [1e-3, "m"], [1e-6, "µ"]]};
  const known = Object.hasOwn(prefixes, unit) && prefixes[unit].find(([least]) => size >= least);
  const [scale, prefix] = known ? [known[0] || 1, known[1]] : [1, ""];
  const digits = Math.max(0, Math.ceil(-Math.log10(Math.abs(resolution) / scale) - 1e-6));
  const plain = digits <= 9 && Math.abs(value / scale) < 1e12;
  const number = plain ? (value / scale).toFixed(digits) : value.toExponential(2);
  return `${number.replace(/^-(?=[0.]*$)/, "").replace("-", "−")} ${prefix}${unit}`.trim();
}

// Limits that follow the data, but do not jitter with it.
class Limits {
  low = NaN;
  high = NaN;

  // Says whether they moved.
  follow(low, high) {
    if (!Number.isFinite(low) || !Number.isFinite(high)) return false;
    const span = high - low || Math.abs(high) || 1;
    if (low >= this.low && high <= this.high && this.high - this.low < 2 * span) return false;
    [this.low, this.high] = [low - span / 12, high + span / 12];
    return true;
  }
}

class Plot {
  cursor = null;  // in pixels, while it is over the plot

  constructor(panel, className = "") {
    this.canvas = element("canvas", panel.section, {className});
    this.context = this.canvas.getContext("2d");
    this.canvas.onpointermove = (event) => panel.point(this, [event.offsetX, event.offsetY]);
    this.canvas.onpointerleave = () => panel.point(this, null);
  }

  // Each axis is {low, high, unit}. Afterwards `box` is where the data go.
  begin(x, y, {square = false, right = 16} = {}) {
    const {canvas, context} = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    const box = {left: 66, top: 8, width: Math.max(width - 66 - right, 1), height: height - 32};
    if (square) Object.assign(box, {left: Math.max(50, (width - box.height) / 2), width: box.height});
    Object.assign(this, {x, y, box});
  }

  across(value) { return this.box.left + (value - this.x.low) / (this.x.high - this.x.low) * this.box.width; }
  down(value) { return this.box.top + (this.y.high - value) / (this.y.high - this.y.low) * this.box.height; }

  // Where the cursor is, in the axes' units, or null.
  pointed() {
    if (!this.cursor) return null;
    const u = (this.cursor[0] - this.box.left) / this.box.width;
    const v = (this.cursor[1] - this.box.top) / this.box.height;
    if (u < 0 || u >= 1 || v < 0 || v >= 1) return null;
    return {x: this.x.low + u * (this.x.high - this.x.low), y: this.y.high - v * (this.y.high - this.y.low)};
  }

  rule(colour, left, top, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(Math.round(left), Math.round(top), width, height);
  }

  label(text, x, y, textAlign) {
    Object.assign(this.context, {fillStyle: INK.label, textAlign, textBaseline: "middle"});
    const half = textAlign === "center" ? this.context.measureText(text).width / 2 : 0;
    this.context.fillText(text, Math.min(x, this.canvas.clientWidth - half), y);
  }

  *ticks({low, high, unit}, room) {
    const step = roundStep(Math.abs(high - low) / Math.max(room, 2));
    const [first, last] = [Math.ceil(Math.min(low, high) / step), Math.max(low, high) / step];
    const size = Math.max(Math.abs(low), Math.abs(high));
    for (let i = 0; i < 50 && first + i <= last; ++i) {
      yield [(first + i) * step, quantity((first + i) * step, unit, step, size)];
    }
  }

  axes({grid = true, sides = true} = {}) {
    const {left, top, width, height} = this.box;
    for (const [value, text] of this.ticks(this.x, width / (width === height ? 45 : 95))) {
      this.rule(grid ? INK.grid : INK.label, this.across(value), grid ? top : top + height, 1, grid ? height : 4);
      this.label(text, this.across(value), top + height + 14, "center");
    }
    for (const [value, text] of sides ? this.ticks(this.y, height / 26) : []) {
      this.rule(INK.grid, left, this.down(value), width, 1);
      this.label(text, left - 8, this.down(value), "right");
    }
    this.context.strokeStyle = INK.frame;
    this.context.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
  }

  // Runs `draw` within the box, and puts the cursor over it.
  inside(draw) {
    const {context, box} = this;
    context.save();
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    draw(context);
    context.restore();
    if (!this.pointed()) return;
    this.rule(INK.cursor, this.cursor[0], box.top, 1, box.height);
    this.rule(INK.cursor, box.left, this.cursor[1], box.width, 1);
  }
}

class Panel {
  stale = true;

  constructor(preview) {
    this.section = element("section", document.getElementById("panels"), {className: preview.kind});
    this.bar = element("div", this.section, {className: "bar"});
    element("h2", this.bar, {textContent: preview.output});
    this.readout = element("output", this.bar);
    new ResizeObserver(() => { this.stale = true; }).observe(this.section);
  }

  button(textContent, action) {
    return element("button", this.bar, {textContent, onclick: () => { action(); this.stale = true; }});
  }

  point(plot, cursor) {
    plot.cursor = cursor;
    this.stale = true;
  }
}

