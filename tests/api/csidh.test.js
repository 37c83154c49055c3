// CSIDH-512 through the public API. SwiftShader runs four lanes for the price of one, so batches come in fours.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { circl, plain, reference, singleSteps } from "../support/csidh-vectors.js";
import { assertFails, BACKENDS, disguisedGpu, openEngine, watchedGpu } from "../support/engine.js";
import { assertNoticed, fallible, withFault } from "../support/faults.js";

const bytes = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
const hex = (array) => Buffer.from(array).toString("hex");
const littleEndian = (value) => bytes(value.toString(16).padStart(128, "0")).reverse();

const engines = {};
for (const [name, options] of Object.entries(BACKENDS))
  engines[name] = (await openEngine({ ...options, gpu: await watchedGpu(fallible) })).csidh;
const { cpu, "float limbs": gpu } = engines;
const { modulus, primes } = cpu;

/** Exponents from an object that maps primes to them. */
const key = (exponents) => primes.map((prime) => exponents[prime] ?? 0);

for (const [name, csidh] of Object.entries(engines)) {
  test(`single isogenies give the known curves (${name})`, async () => {
    const keys = await csidh.publicKeys(singleSteps.map(({ prime, exponent }) => key({ [prime]: exponent })));
    assert.deepEqual(
      keys.map(csidh.toCoefficient),
      singleSteps.map(({ curve }) => curve),
    );
  });

  test(`only supersingular curves are valid (${name})`, async () => {
    const valid = [bytes(circl.exchanges[0].peer), 0n];
    const ordinary = [bytes(circl.ordinary[0]), 1n];
    const singular = [2n, modulus - 2n, littleEndian((2n << 512n) % modulus)];
    const outside = [modulus, modulus + 6n, -6n, littleEndian(modulus), new Uint8Array(64).fill(255)];
    const keys = [...singular, valid[0], ...ordinary, ...outside, valid[1]];
    assert.deepEqual(
      await csidh.validate(keys),
      keys.map((candidate) => valid.includes(candidate)),
    );
  });
}

test("a GPU that goes wrong after its self-test is noticed", async () => {
  // Only the curves are read back in sixteens of words.
  const fault = { onRead: (words) => words.length % 16 === 0 && words.fill(0) };
  await gpu.validate([0n]);
  await withFault(fault, () => assertNoticed(() => gpu.publicKeys([key({ 3: 1 })])));
});

for (const [name, csidh] of Object.entries({ gpu, cpu })) {
  test(`published exchanges agree (${name})`, async () => {
    const [first, second, third] = circl.exchanges;
    const cases = [
      [bytes(first.privateKey), bytes(first.peer), first.shared],
      [bytes(second.privateKey), bytes(second.peer), second.shared],
      [bytes(third.privateKey), new Uint8Array(64), third.publicKey],
      [bytes(reference.privateKey), bytes(reference.peer), hex(bytes(reference.sharedBigEndian).reverse())],
    ];
    const [privateKeys, publicKeys, expected] = [0, 1, 2].map((column) => cases.map((row) => row[column]));
    const reports = [];
    const secrets = await csidh.sharedSecrets(privateKeys, publicKeys, { onProgress: (now) => reports.push(now) });
    assert.deepEqual(secrets.map(hex), expected);

    const done = reports.map((report) => report.operations);
    assert.ok(done.every((now, at) => now >= (done[at - 1] ?? 0) && now <= 4) && done.at(-1) > 2, `${done}`);
    assert.ok(reports.every(({ total, backend }) => total === 4 && backend === (csidh === cpu ? "cpu" : "webgpu")));
  });

  test(`an invalid public key is refused by its index (${name})`, async () => {
    const act = (...curves) => csidh.sharedSecrets(Array(curves.length).fill(key({ 3: 1 })), curves);
    const [, one, another] = circl.ordinary.map(bytes);
    await assertFails(() => act(0n, one, 0n, another), "invalid-input", /^publicKeys\[1\] is not a supers.*index 3\./);
    await assertFails(() => act(0n, modulus - 2n), "invalid-input", /^publicKeys\[1\] .*singular curve/);
    await assertFails(() => act(littleEndian(modulus)), "invalid-input", /^publicKeys\[0\] is not below the prime/);
    await assertFails(() => act(0n, 0n, modulus), "invalid-input", /^publicKeys\[2\] is not below the prime/);
  });

  test(`an abort stops a batch, and the engine goes on (${name})`, async () => {
    const controller = new AbortController();
    const onProgress = ({ operations }) => operations > 0 && controller.abort(new Error("enough"));
    await assert.rejects(csidh.publicKeys([plain.exponents], { signal: controller.signal, onProgress }), /enough/);
    assert.deepEqual(await csidh.publicKeys([key({})]), [new Uint8Array(64)]);
  });
}

test("seeded small keys commute, and the kernel agrees with the CPU", async () => {
  const small = fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 16, maxLength: 16 });
  const keys = fc
    .sample(small, { seed: 6, numRuns: 4, unbiased: true })
    .map((low) => primes.map((_, i) => low[i] ?? 0));
  const curves = await gpu.publicKeys(keys);
  const shared = await gpu.act(keys, curves.toReversed());
  assert.deepEqual(shared, shared.toReversed());
  assert.notEqual(shared[0], shared[1]);
  const sums = [0, 1].map((at) => Int8Array.from(keys[at], (exponent, i) => exponent + keys[3 - at][i]));
  assert.deepEqual(await cpu.act(sums, [0n, 0n]), shared.slice(0, 2));
});

test("exponents may pass the byte format, and negating them gives the twist", async () => {
  const [there, back] = await cpu.act([key({ 5: 9, 7: -12 }), key({ 5: -9, 7: 12 })], [0n, 0n]);
  assert.equal(there + back, modulus);
  assert.deepEqual(await cpu.act([key({ 5: -9, 7: 12 })], [there]), [0n]);
});

test("keys convert to and from plain numbers", () => {
  const { privateKey, peer, shared } = circl.exchanges[0];
  assert.deepEqual(cpu.toExponents(bytes(privateKey)), plain.exponents);
  assert.equal(hex(cpu.fromExponents(plain.exponents)), privateKey);
  assert.equal(cpu.toCoefficient(Buffer.from(peer, "hex")), plain.peer);
  assert.equal(hex(cpu.fromCoefficient(plain.shared)), shared);
  assert.equal(primes.reduce((product, prime) => product * BigInt(prime), 4n) - 1n, modulus);
});

test("generated keys are distinct, and even over their range", async () => {
  for (const [options, bound] of [
    [undefined, 5],
    [{ bound: 1 }, 1],
    [{ bound: 7 }, 7],
  ]) {
    const keys = await cpu.generateKeys(1000, options);
    assert.equal(new Set(keys.map(hex)).size, 1000);
    const counts = new Map();
    for (const exponent of keys.flatMap(cpu.toExponents)) counts.set(exponent, (counts.get(exponent) ?? 0) + 1);
    const mean = 74_000 / (2 * bound + 1);
    for (let exponent = -bound; exponent <= bound; exponent++) {
      assert.ok(Math.abs(counts.get(exponent) - mean) < 7 * Math.sqrt(mean), `${exponent} of ${bound}`);
    }
    assert.equal(counts.size, 2 * bound + 1);
  }
});

test("an empty batch gives an empty result", async () => {
  const calls = [gpu.generateKeys(0), gpu.publicKeys([]), gpu.sharedSecrets([], []), gpu.validate([]), gpu.act([], [])];
  assert.deepEqual(await Promise.all(calls), [[], [], [], [], []]);
});

test("bad arguments are refused by name", async () => {
  const [privateKey, publicKey] = [new Uint8Array(37), new Uint8Array(64)];
  const refused = [
    [() => gpu.publicKeys(privateKey), /^privateKeys has the type object\. Give an array/],
    [() => gpu.publicKeys([privateKey, publicKey]), /^privateKeys\[1\] has 64 bytes, like a public key/],
    [() => gpu.publicKeys([hex(privateKey)]), /^privateKeys\[0\] has the type string\. Give a Uint8Array of 37/],
    [() => gpu.publicKeys([[1, 2, 3]]), /^privateKeys\[0\] has 3 exponents\. Give 74/],
    [() => gpu.publicKeys([key({ 5: 0.5 })]), /^privateKeys\[0\]\[1\] must be a whole number/],
    [() => gpu.act([key({ 7: -128 })], [0n]), /^exponents\[0\]\[2\] must be .* from -127 to 127/],
    [() => gpu.act([privateKey], [-1n]), /^curves\[0\] is negative/],
    [() => gpu.validate([publicKey, privateKey]), /^publicKeys\[1\] has 37 bytes, like a private key/],
    [() => gpu.validate([6]), /^publicKeys\[0\] has the type number/],
    [() => gpu.sharedSecrets([privateKey]), /^publicKeys is missing/],
    [() => gpu.sharedSecrets([privateKey], [publicKey, publicKey]), /^publicKeys has 2 items.* 1 private key/],
    [() => gpu.generateKeys(1.5), /^count is 1\.5/],
    [() => gpu.generateKeys(1, { bound: 8 }), /^bound is 8/],
    [() => gpu.fromExponents(key({ 11: 8 })), /^exponents\[3\] is 8, but the byte format/],
    [() => gpu.fromCoefficient(modulus), /^coefficient is not below the prime/],
  ];
  for (const [call, message] of refused) await assertFails(call, "invalid-input", message);
  await assertFails(() => gpu.publicKeys(Array(2 ** 18 + 1)), "limit", /at most 262144/);
});

/** An engine on `auto` that takes its adapter for real hardware. */
async function openAuto(onDevice) {
  return openEngine({ backend: "auto", limbs: "float", gpu: await disguisedGpu(onDevice) });
}

test("auto keeps a small job on the CPU, and says so", async () => {
  const labels = [];
  const noteShaders = (device) => {
    device.createShaderModule = ({ label }) => labels.push(label);
  };
  const { csidh } = await openAuto(noteShaders);
  const backends = new Set();
  const [curve] = await csidh.publicKeys([key({ 3: 1 })], { onProgress: ({ backend }) => backends.add(backend) });
  assert.deepEqual([csidh.toCoefficient(curve), [...backends], labels], [singleSteps[0].curve, ["cpu"], []]);
});

test("a batch that outgrows the GPU's memory goes in parts, and outlives a lost device", async () => {
  const devices = [];
  const shrink = (device) => {
    const limits = { maxStorageBufferBindingSize: 500_000 };
    for (const name in device.limits) limits[name] ??= device.limits[name];
    Object.defineProperty(device, "limits", { value: limits });
    const make = device.createBuffer.bind(device);
    device.createBuffer = (buffer) => make({ ...buffer, size: Math.min(buffer.size, 500_000) });
    devices.push(device);
  };
  const { csidh } = await openEngine({ limbs: "float", gpu: await watchedGpu(shrink) });
  // Two parts, in each of which a lane takes three walks.
  const keys = Array.from({ length: 514 }, (_, at) => key(at % 200 === 5 ? { [primes[at % 71]]: 1 } : {}));
  const onProgress = ({ operations }) => operations > 0 && devices[0].destroy();
  assert.deepEqual(await csidh.publicKeys(keys, { onProgress }), await cpu.publicKeys(keys));
  assert.equal(devices.length, 2);
});

test("auto takes a large batch to the GPU, but never to a kernel that computes wrongly", async () => {
  const spoil = (device) => {
    const compile = device.createShaderModule.bind(device);
    device.createShaderModule = ({ code }) =>
      compile({ code: code.replace("(instruction & SUBTRACT) != 0u", "false") });
  };
  const { csidh } = await openAuto(spoil);
  await assertFails(() => csidh.publicKeys(Array(1000).fill(plain.exponents)), "self-test", /CSIDH/);
});
