// The latest spectrum with its max hold, over a waterfall that has the same axis.

// 256 colours that grow evenly lighter, as pixels.
const SHADES = (() => {
  const stops = [[6, 8, 18], [22, 30, 84], [58, 52, 148], [136, 62, 160], [214, 82, 118], [250, 150, 72], [255, 244, 180]];
  const bytes = new Uint8ClampedArray(1024).fill(255);
  for (let i = 0; i < 256; ++i) {
    const place = i / 255.001 * (stops.length - 1);
    const [from, to] = stops.slice(Math.floor(place));
    bytes.set(from.map((part, k) => part + (to[k] - part) * (place % 1)), 4 * i);
  }
  return new Uint32Array(bytes.buffer);
})();

class Spectrum extends Panel {
  rows = [];  // the latest first
  limits = new Limits();
  picture = document.createElement("canvas");

  constructor(preview) {
    super(preview);
    this.depth = preview.whole ? preview.rows : 300;
    this.line = new Plot(this);
    this.waterfall = new Plot(this, "waterfall");
    this.waterfall.canvas.hidden = this.depth === 1;
    if (!preview.whole) this.button("clear max hold", () => this.hold.set(this.rows[0].values));
  }

  add(preview) {
    const {columns, along, across} = preview;
    if (across.origin !== this.latest?.across.origin) {
      this.hold = new Float32Array(columns).fill(-Infinity);
      for (const row of this.rows) row.pixels = null;
    }
    this.latest = preview;
    for (let i = 0; i < preview.rows; ++i) {
      const values = preview.values.slice(i * columns, (i + 1) * columns);
      values.forEach((value, k) => { if (value > this.hold[k]) this.hold[k] = value; });
      this.rows.unshift({values, time: along.origin + i * along.step, origin: across.origin, pixels: null});
    }
    this.rows.length = Math.min(this.rows.length, this.depth);
  }

  // The floor is a low percentile, since a filter's nulls would stretch the scale.
  rescale() {
    const sorted = this.rows[0].values.filter(Number.isFinite).sort();
    const high = this.hold.reduce((a, b) => (b > a && b < Infinity ? b : a), -Infinity);
    const low = this.latest.decibels ? Math.max(sorted[Math.floor(sorted.length / 20)], high - 140) : sorted[0];
    if (this.limits.follow(low, high)) for (const row of this.rows) row.pixels = null;
  }

  // A row from before a retune keeps its own frequencies.
  valueAt(row, column) {
    const {origin, step} = this.latest.across;
    return row.values[column + Math.round((origin - row.origin) / step)];
  }

  paint() {
    const {columns} = this.latest;
    const {low, high} = this.limits;
    const image = new ImageData(columns, this.depth);
    const pixels = new Uint32Array(image.data.buffer).fill(SHADES[0]);
    this.rows.forEach((row, i) => {
      row.pixels ??= new Uint32Array(columns).map((_, column) => {
        const level = (this.valueAt(row, column) - low) / (high - low);
        return SHADES[level > 0 ? Math.min(255, Math.floor(level * 256)) : 0];
      });
      pixels.set(row.pixels, i * columns);
    });
    Object.assign(this.picture, {width: columns, height: this.depth}).getContext("2d").putImageData(image, 0, 0);
  }

  trace(context, values, colour) {
    const {origin, step} = this.latest.across;
    const floor = 2 * this.limits.low - this.limits.high;
    context.beginPath();
    values.forEach((value, i) => context.lineTo(this.line.across(origin + i * step), this.line.down(value > floor ? value : floor)));
    context.strokeStyle = colour;
    context.stroke();
  }

  drawLine(x, unit) {
    const {line} = this;
    line.begin(x, {...this.limits, unit}, {right: 76});
    line.axes();
    line.inside((context) => {
      const {left, top, width, height} = line.box;
      if (this.depth > 1) this.trace(context, this.hold, "#ffb454aa");
      this.trace(context, this.rows[0].values, TRACES[0]);
      context.lineTo(left + width, top + height);
      context.lineTo(left, top + height);
      context.fillStyle = context.createLinearGradient(0, top, 0, top + height);
      context.fillStyle.addColorStop(0, "#5cc8ff66");
      context.fillStyle.addColorStop(1, "#5cc8ff08");
      context.fill();
    });
    (this.depth > 1 ? [["latest", TRACES[0]], ["max hold", TRACES[1]]] : []).forEach(([text, colour], i) => {
      line.rule(colour, line.box.left + line.box.width + 8, 15 + 16 * i, 8, 2);
      line.label(text, line.box.left + line.box.width + 20, 16 + 16 * i, "left");
    });
  }

  drawWaterfall(x, unit) {
    const {waterfall, rows} = this;
    waterfall.begin(x, {low: this.depth, high: 0}, {right: 76});
    const {left, top, width, height} = waterfall.box;
    this.paint();
    waterfall.inside((context) => context.drawImage(this.picture, left, top, width, height));
    waterfall.axes({grid: false, sides: false});

    // Each row has its own time, since a slow page may have missed some.
    const {along} = this.latest;
    const step = roundStep(Math.abs(along.step) * this.depth / (height / 45));
    for (let i = 0, last = -Infinity; i + 1 < rows.length; ++i) {
      const tick = Math.floor(rows[i].time / step + 1e-9);
      const y = waterfall.down(i + 0.5);
      if (tick === Math.floor(rows[i + 1].time / step + 1e-9) || y < last + 14) continue;
      waterfall.rule(INK.label, left - 5, last = y, 4, 1);
      waterfall.label(quantity(tick * step, along.unit, step, rows[0].time), left - 8, y, "right");
    }

    const {low, high} = this.limits;
    for (let i = 0; i < height; ++i) {
      const [red, green, blue] = new Uint8Array(SHADES.buffer, 4 * Math.floor(255 * (1 - i / height)), 3);
      waterfall.rule(`rgb(${red} ${green} ${blue})`, left + width + 8, top + i, 8, 1);
    }
    for (const [value, text] of waterfall.ticks({low, high, unit}, height / 40)) {
      waterfall.label(text, left + width + 20, top + height * (high - value) / (high - low), "left");
    }
  }

  describe(unit) {
    const {along, across} = this.latest;
    const below = this.depth > 1 ? this.waterfall.pointed() : null;
    const place = below ?? this.line.pointed();
    const row = this.rows[Math.floor(below?.y ?? 0)];
    if (!row) return "";
    const peak = row.values.reduce((best, value, i) => (value > row.values[best] ? i : best), 0);
    const column = place ? Math.round((place.x - across.origin) / across.step) : peak;
    const level = quantity(this.valueAt(row, column) ?? NaN, unit, unit ? 0.1 : (this.limits.high - this.limits.low) / 1000);
    const parts = [quantity(across.origin + column * across.step, across.unit, across.step / 2), level];
    if (below) parts.push(quantity(row.time, along.unit, along.step));
    return (place ? "" : "peak ") + parts.join(" · ");
  }

  draw() {
    const {across, columns, decibels} = this.latest;
    const x = {low: across.origin - across.step / 2, high: across.origin + (columns - 0.5) * across.step, unit: across.unit};
    const unit = decibels ? "dB" : "";
    this.rescale();
    this.drawLine(x, unit);
    if (this.depth > 1) this.drawWaterfall(x, unit);
    this.readout.textContent = this.describe(unit);
  }
}

