import { Classifier } from "./classifier.js";

const SIDE = 28;
// MNIST's digits fit a box of this side, with strokes about this wide.
const BOX = 20;
const PEN = 2.6;

const element = (id) => document.getElementById(id);
const pad = element("pad");
let strokes = [];

function trace(context, width) {
  Object.assign(context, { lineWidth: width, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  for (const stroke of strokes) {
    context.moveTo(...stroke[0]);
    stroke.forEach((point) => context.lineTo(...point));
  }
  context.stroke();
}

// Draws the strokes with the middle of their bounding box at `[x, y]`, and returns the ink.
function rasterise([x, y]) {
  const ends = [0, 1].map((axis) => {
    const places = strokes.flat().map((point) => point[axis]);
    return [Math.min(...places), Math.max(...places)];
  });
  const scale = (BOX - PEN) / Math.max(1, ...ends.map(([low, high]) => high - low));
  const context = element("seen").getContext("2d", { willReadFrequently: true });
  context.reset();
  context.translate(x, y);
  context.scale(scale, scale);
  context.translate(...ends.map(([low, high]) => -(low + high) / 2));
  trace(context, PEN / scale);
  return context.getImageData(0, 0, SIDE, SIDE).data.filter((_, index) => index % 4 === 3);
}

// The drawing as MNIST would have it, with its centre of mass in the middle.
function pixels() {
  const ink = rasterise([SIDE / 2, SIDE / 2]);
  const total = (weight) => ink.reduce((sum, value, index) => sum + value * weight(index), 0);
  const centre = [(index) => index % SIDE, (index) => Math.floor(index / SIDE)];
  return rasterise(centre.map((place) => SIDE - total(place) / total(() => 1)));
}

function show(labels, { label, entropy, probabilities } = { probabilities: labels.map(() => 0) }) {
  element("prediction").textContent = label ?? "–";
  element("entropy").textContent = entropy?.toFixed(2) ?? "–";
  const rows = probabilities.map((value, index) => {
    const row = document.createElement("label");
    const share = `${(100 * value).toFixed(1)} %`;
    const parts = ["span", "meter", "span"].map((tag) => document.createElement(tag));
    [parts[0].textContent, parts[1].value, parts[2].textContent] = [labels[index], value, share];
    row.append(...parts);
    return row;
  });
  element("probabilities").replaceChildren(...rows);
}

async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing; run examples/web/build first`);
  return response.arrayBuffer();
}

async function start() {
  const files = await Promise.all(["certinet_web.wasm", "model.safetensors"].map(download));
  const classifier = await Classifier.load(...files);
  element("certificate").textContent = classifier.certificate;
  show(classifier.labels);

  const context = pad.getContext("2d");
  const extend = (event) => {
    const scale = pad.width / pad.clientWidth;
    strokes.at(-1).push([event.offsetX * scale, event.offsetY * scale]);
    context.reset();
    trace(context, 18);
  };
  const predict = () => strokes.length && show(classifier.labels, classifier.predict(pixels()));
  pad.onpointerdown = (event) => {
    pad.setPointerCapture(event.pointerId);
    strokes.push([]);
    extend(event);
  };
  pad.onpointermove = (event) => pad.hasPointerCapture(event.pointerId) && extend(event);
  pad.onpointerup = element("again").onclick = predict;
  element("clear").onclick = () => {
    strokes = [];
    [pad, element("seen")].forEach((canvas) => canvas.getContext("2d").reset());
    show(classifier.labels);
  };
}

const complain = (error) => (element("error").textContent = error.message);
addEventListener("error", complain);
start().catch(complain);
