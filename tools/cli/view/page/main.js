// The controls, the run's state, and asking for news.

const KINDS = {waveform: Waveform, constellation: Constellation, spectrum: Spectrum, events: Events};
const panels = new Map();
const controls = new Map();
const byId = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const token = new URLSearchParams(location.search).get("token");
let refusal = "";

class Control {
  wanted = null;  // not sent yet
  busy = false;

  constructor({name, range}) {
    this.name = name;
    const row = element("div", byId("controls"));
    const id = `control${controls.size}`;
    const bounds = range ? {min: range[0], max: range[1]} : {};
    element("label", row, {textContent: name, htmlFor: id});
    this.inputs = range ? [element("input", row, {type: "range", ariaLabel: name, ...bounds})] : [];
    if (range) this.inputs[0].step = roundStep((range[1] - range[0]) / 2500);
    this.inputs.push(element("input", row, {type: "number", step: "any", id, ...bounds}));
    for (const input of this.inputs) {
      input.addEventListener(input.type === "range" ? "input" : "change", () => this.send(input.valueAsNumber));
    }
  }

  // It leaves alone what is being typed or dragged.
  show(value, forced = false) {
    if (!forced && (this.busy || value === this.value)) return;
    this.value = value;
    for (const input of this.inputs) input.value = value;
  }

  // One request at a time, so a drag sends only as many values as the run can take.
  async send(value) {
    if (Number.isNaN(value)) return;
    this.show(this.wanted = value, true);
    if (this.busy) return;
    for (this.busy = true; this.wanted !== null; await pause(50)) {
      const body = JSON.stringify({name: this.name, value: this.wanted});
      this.wanted = null;
      const reply = await fetch(`/set?token=${token}`, {method: "POST", body}).catch(() => null);
      refusal = reply?.ok ? "" : `${this.name}: ${await reply?.text() ?? "the run does not answer"}`;
    }
    this.busy = false;
  }
}

function showText(id, textContent, className = "") {
  Object.assign(byId(id), {textContent, className});
}

function showState({title, ended, seconds, margin, lost, slowest, parameters}) {
  document.title = `${title} · wavefuse`;
  showText("title", title);
  showText("state", ended ? "ended" : "running", ended ? "badge" : "badge good");
  showText("seconds", `${seconds.toFixed(1)} s`);
  showText("margin", quantity(100 * margin, "%", 1), margin > 0.1 ? "good" : "bad");
  showText("lost", lost.toLocaleString("en"), lost > 0 ? "bad" : "");
  showText("notice", refusal || (slowest && !ended ? `The slowest step is ${slowest}.` : ""));
  for (const parameter of parameters) {
    if (!controls.has(parameter.name)) controls.set(parameter.name, new Control(parameter));
    controls.get(parameter.name).show(parameter.value);
  }
}

function showPreview(preview) {
  byId("waiting")?.remove();
  if (!panels.has(preview.output)) panels.set(preview.output, new KINDS[preview.kind](preview));
  const panel = panels.get(preview.output);
  panel.add(preview);
  panel.stale = true;
}

// As board.hpp describes them.
function* records(buffer) {
  for (let at = 0; at < buffer.byteLength;) {
    const [length] = new Uint32Array(buffer, at, 1);
    const record = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, at + 4, length)));
    at += 4 + length;
    yield {...record, values: new Float32Array(buffer.slice(at, at += 4 * record.count))};
  }
}

async function follow() {
  for (let state = {last: 0}, faults = 0; !state.ended; await pause(faults ? 1000 : 30)) {
    const reply = await fetch(`/news?token=${token}&after=${state.last}`).catch(() => null);
    const body = reply?.ok ? await reply.arrayBuffer().catch(() => null) : null;
    faults = body ? 0 : faults + 1;
    if (faults > 0) showText("state", "disconnected", "badge bad");
    if (faults > 5) break;
    if (faults > 0) continue;
    let previews;
    [state, ...previews] = records(body);
    showState(state);
    previews.forEach(showPreview);
  }
  for (const input of document.querySelectorAll("input")) input.disabled = true;
}

function redraw() {
  requestAnimationFrame(redraw);
  for (const panel of panels.values()) {
    if (panel.stale) panel.draw();
    panel.stale = false;
  }
}

follow();
redraw();
