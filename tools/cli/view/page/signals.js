// Waveforms, constellations and lists of events.

// Drops the oldest previews, as long as `rows` are left.
function keepRows(previews, rows) {
  let count = previews.reduce((sum, preview) => sum + preview.rows, 0);
  while (count - previews[0].rows >= rows) count -= previews.shift().rows;
}

class Waveform extends Panel {
  previews = [];
  limits = new Limits();

  constructor(preview) {
    super(preview);
    this.plot = new Plot(this);
    const {step, unit} = preview.along;
    const spans = preview.whole ? [] : [400, 4000, 40000].map((rows) => roundStep(rows * Math.abs(step)));
    this.span = spans[0] ?? preview.rows * step;
    this.longest = preview.whole ? preview.rows : spans[2] / Math.abs(step);
    const buttons = spans.map((span) => this.button(quantity(span, unit, span), () => choose(span)));
    const choose = (span) => {
      this.span = span;
      buttons.forEach((button, i) => button.setAttribute("aria-pressed", spans[i] === span));
    };
    choose(this.span);
  }

  add(preview) {
    this.previews.push(preview);
    keepRows(this.previews, this.longest);
  }

  // For each channel, the least and the greatest value at each of `width` places.
  envelopes(start, width) {
    const blank = (value) => new Float32Array(width).fill(value);
    const channels = Array.from({length: this.previews[0].columns / 2}, () => [blank(Infinity), blank(-Infinity)]);
    for (const {along, rows, columns, values} of this.previews) {
      for (let i = Math.max(0, Math.ceil((start - along.origin) / along.step)); i < rows; ++i) {
        const place = Math.floor((along.origin + i * along.step - start) / this.span * width);
        channels.forEach(([lows, highs], k) => {
          if (values[i * columns + 2 * k] < lows[place]) lows[place] = values[i * columns + 2 * k];
          if (values[i * columns + 2 * k + 1] > highs[place]) highs[place] = values[i * columns + 2 * k + 1];
        });
      }
    }
    return channels;
  }

  draw() {
    const {plot, limits} = this;
    const {along, rows} = this.previews.at(-1);
    const end = along.origin + rows * along.step;
    const x = {low: end - this.span, high: end, unit: along.unit};
    plot.begin(x, limits);
    const channels = this.envelopes(x.low, Math.ceil(plot.box.width));
    const finite = channels.flat().flatMap((values) => Array.from(values.filter(Number.isFinite)));
    limits.follow(finite.reduce((a, b) => Math.min(a, b), Infinity), finite.reduce((a, b) => Math.max(a, b), -Infinity));
    plot.y = {...limits, unit: ""};
    plot.axes();
    plot.inside((context) => channels.forEach(([lows, highs], k) => {
      context.beginPath();
      lows.forEach((low, i) => {
        if (low <= highs[i]) for (const value of [low, highs[i]]) context.lineTo(plot.box.left + i + 0.5, plot.down(value));
      });
      Object.assign(context, {strokeStyle: TRACES[k], lineWidth: 1.3, lineJoin: "round"}).stroke();
    }));
    const place = plot.pointed();
    this.readout.textContent = !place ? "" :
      `${quantity(place.x, along.unit, this.span / 1000)} · ${quantity(place.y, "", (limits.high - limits.low) / 1000)}`;
  }
}

class Constellation extends Panel {
  previews = [];
  limits = new Limits();
  plot = new Plot(this);

  add(preview) {
    this.previews.push(preview);
    keepRows(this.previews, 2500);
  }

  draw() {
    const {plot, limits} = this;
    const larger = (most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most);
    const reach = this.previews.reduce((most, preview) => preview.values.reduce(larger, most), 0);
    limits.follow(-reach, reach);
    plot.begin({...limits, unit: ""}, {...limits, unit: ""}, {square: true});
    plot.axes();
    plot.inside((context) => {
      context.globalAlpha = 0.45;
      for (const {values, columns} of this.previews) {
        for (let i = 0; i < values.length; i += 2) {
          context.fillStyle = TRACES[i % columns / 2];
          context.fillRect(plot.across(values[i]) - 1, plot.down(values[i + 1]) - 1, 2, 2);
        }
      }
    });
    const place = plot.pointed();
    const part = (value) => quantity(value, "", limits.high / 500);
    this.readout.textContent = place ? `I ${part(place.x)} · Q ${part(place.y)}` : "";
  }
}

class Events extends Panel {
  table = element("table", element("div", this.section, {className: "list"}));

  add({along, rows, columns, numbers}) {
    const spelled = (value) => (value === null ? "not finite" : Number.isInteger(value) ? value : Number(value.toPrecision(9)));
    for (let i = 0; i < rows; ++i) {
      const row = this.table.insertRow(0);
      row.insertCell().textContent = quantity(along.origin + i * along.step, along.unit, along.step);
      for (const value of numbers.slice(i * columns, (i + 1) * columns)) row.insertCell().textContent = spelled(value);
    }
    while (this.table.rows.length > 200) this.table.deleteRow(-1);
  }

  draw() {}
}

