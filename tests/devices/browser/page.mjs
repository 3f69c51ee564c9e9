// Draws digits on the page in Chromium: node page.mjs SITE SCREENSHOT
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const [site, screenshot] = process.argv.slice(2);
const model = join(site, "model.safetensors");
const output = (...command) => execFileSync(...command, { encoding: "utf8", maxBuffer: 1 << 26 });

function predictOnHost(digits) {
  const header = [0, 0, 8, 3, ...[digits.length, 28, 28].flatMap((size) => [0, 0, 0, size])];
  const file = join(site, "digits.idx");
  writeFileSync(file, Uint8Array.from([header, ...digits].flat()));
  return JSON.parse(output(process.env.CERTINET, ["predict", model, file, "--seed", "0", "--json"])).predictions;
}

const TYPES = { ".html": "text/html", ".js": "text/javascript" };
const served = new Set(readdirSync(site));
const server = createServer((request, response) => {
  const name = request.url.slice(1) || "index.html";
  if (!served.has(name)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
  response.end(readFileSync(join(site, name)));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? output("which", ["chromium"]).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
const page = await browser.newPage({ viewport: { width: 760, height: 680 } });
page.setDefaultTimeout(120_000);
const text = (id) => page.locator(`#${id}`).textContent();

async function draw(...strokes) {
  await page.click("#clear");
  assert.equal(await text("prediction"), "–");
  const pad = await page.locator("#pad").boundingBox();
  for (const [start, ...points] of strokes) {
    const move = ([x, y]) => page.mouse.move(pad.x + x, pad.y + y);
    await move(start);
    await page.mouse.down();
    for (const point of points) await move(point);
    await page.mouse.up();
  }
  return text("prediction");
}

// Part of an ellipse, clockwise from the angle `from` to `to`, in turns from the right.
const arc = ([x, y], [across, down], from, to) =>
  Array.from({ length: 17 }, (_, step) => {
    const angle = 2 * Math.PI * (from + ((to - from) * step) / 16);
    return [x + across * Math.cos(angle), y + down * Math.sin(angle)];
  });

try {
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.locator("#certificate:not(:empty), #error:not(:empty)").waitFor();
  const shown = await text("certificate");
  assert.match(shown, /is wrong on at most \d/);
  assert(output(process.env.CERTINET, ["inspect", model]).includes(shown));

  assert.equal(await draw(arc([140, 140], [60, 90], 0, 1)), "0");
  assert.equal(await draw([[60, 30], [55, 110]]), "1", "small and in a corner");
  assert.equal(await draw([[110, 50], [80, 150], [200, 150]], [[175, 60], [165, 240]]), "4");
  assert.equal(await draw([[80, 60], [200, 60], [120, 230]]), "7");
  const three = [...arc([135, 95], [55, 42], -0.42, 0.25), ...arc([135, 185], [60, 48], -0.25, 0.42)];
  assert.equal(await draw(three), "3");
  assert(Number(await text("entropy")) < Math.log(10));
  assert.equal(await page.locator("meter").count(), 10);
  assert.equal(await text("error"), "");
  await page.screenshot({ path: screenshot });

  const images = gunzipSync(readFileSync(join(process.env.CERTINET_DATA, "mnist/t10k-images-idx3-ubyte.gz")));
  const digits = Array.from({ length: 200 }, (_, at) => [...images.subarray(16 + 784 * at, 16 + 784 * (at + 1))]);
  const host = predictOnHost(digits);
  // Only a digit that the model doubts shows the noise.
  const doubted = digits[host.findIndex((one) => host.every((other) => other.entropy <= one.entropy))];
  const found = await page.evaluate(async ([digits, doubted]) => {
    const { Classifier } = await import("./classifier.js");
    const download = async (name) => (await fetch(name)).arrayBuffer();
    const files = await Promise.all(["certinet_web.wasm", "model.safetensors"].map(download));
    const classifier = await Classifier.load(...files);
    return {
      instructionSet: classifier.instructionSet,
      seeded: classifier.predict(doubted, new Uint8Array(32)),
      fresh: [classifier.predict(doubted), classifier.predict(doubted)],
      labels: digits.map((digit) => classifier.predict(digit).label),
    };
  }, [digits, doubted]);
  const [expected] = predictOnHost([doubted]);
  assert.equal(found.instructionSet, "portable");
  assert.equal(found.seeded.label, expected.prediction);
  assert(Math.abs(found.seeded.entropy - expected.entropy) < 1e-3);
  assert.notDeepEqual(...found.fresh);
  const agreeing = found.labels.filter((label, index) => label === host[index].prediction).length;
  assert(agreeing >= 170, `${agreeing} of 200 agree with the host, each side with its own noise`);

  served.delete("model.safetensors");
  await page.reload();
  assert.match(await page.locator("#error:not(:empty)").textContent(), /model.safetensors is missing/);
  console.log("the page read five drawn digits, and shows the certificate");
} finally {
  await browser.close();
  server.close();
}
