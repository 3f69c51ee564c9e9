// node run.mjs certinet_wasm_test.wasm
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const runs = [];
const report = (isHoldout, bound, error, testError) => runs.push({ isHoldout, bound, error, testError });
// With no other import, the module can have no clock, file or source of randomness.
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { test: { report } });

assert(instance.exports.uses_simd());
assert(instance.exports.train_and_certify());
console.table(runs);
assert.deepEqual(runs.map((run) => run.isHoldout), [0, 1]);
for (const { bound, error, testError } of runs) {
  // Guessing is wrong 47 % of the time.
  assert(error < bound && testError < bound && bound < 0.2);
}
