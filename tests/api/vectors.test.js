// What every field does with whole vectors, and the queue and the transfers under that.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Field } from "@noble/curves/abstract/modular.js";
import { edges, pack, seeded } from "../support/elements.js";
import { assertFails, openEngine, watchedGpu, withSmallBindings } from "../support/engine.js";
import { assertNoticed, assertSampled, FLIPPED, fallible, LAZY, withFault } from "../support/faults.js";
import { wasmExports } from "../support/instance.js";

const cpu = await openEngine({ backend: "cpu" });
const chunked = await openEngine({ gpu: await watchedGpu((device) => [withSmallBindings(device), fallible(device)]) });

const FIELDS = [
  ...["babybear", "stark252"].map((name) => [name, cpu.field(name), "the CPU"]),
  ["3", cpu.field({ modulus: 3n }), "the CPU"],
  ["goldilocks", chunked.field("goldilocks"), "the GPU"],
  ["2^89 − 1", chunked.field({ modulus: 2n ** 89n - 1n }), "the GPU"],
];

for (const [name, f, backend] of FIELDS) {
  const [F, p] = [Field(f.modulus), f.modulus];
  const pool = [...edges(p), ...seeded(p, 97)].map((value) => F.create(value));
  const elements = (length, step = 1) => Array.from({ length }, (_, at) => pool[(at * step + (at >> 7)) % pool.length]);
  // The last two lie in several bindings.
  const LENGTHS = [1, 2, 32, 33, 1025, 8192, 19_001];

  describe(`${name} on ${backend}`, () => {
    test("sums, products and values agree with noble's arithmetic", async () => {
      for (const length of [0, ...LENGTHS]) {
        const [a, b, x] = [elements(length), elements(length, 5), pool[20 + (length % 7)]];
        const resident = await f.upload(a);
        assert.equal(await f.sum(resident), F.create(a.reduce((sum, term) => sum + term, 0n)), `sum of ${length}`);
        const dot = a.reduce((sum, term, at) => sum + term * b[at], 0n);
        assert.equal(await f.dot(resident, b), F.create(dot), `dot of ${length}`);
        const value = a.reduceRight((high, low) => F.add(F.mul(high, x), low), 0n);
        assert.equal(await f.evaluate(pack(a, f.elementBytes), x), value, `value of ${length}`);
      }
      assert.equal(await f.evaluate([2n, 1n], 0n), 2n);
    });

    test("powers and running products do too", async () => {
      for (const length of [0, ...LENGTHS]) {
        const units = elements(length).map((value) => value || 2n);
        let [product, power] = [1n, F.inv(p - 2n)];
        const products = units.map((unit) => (product = F.mul(product, unit)));
        assert.deepEqual(await f.prefixProduct(units), products, `${length} products`);
        const powers = units.map(() => (power = F.mul(power, p - 2n)));
        assert.deepEqual(await (await f.powers(p - 2n, length)).toArray(), powers, `${length} powers`);
      }
      assert.deepEqual(await f.prefixProduct([2n, 0n, 2n]), [2n, 0n, 0n]);
      assert.deepEqual(await (await f.powers(0n, 3)).toArray(), [1n, 0n, 0n]);
    });

    test("elements are sliced, joined, gathered and transposed", async () => {
      const a = elements(18_018);
      const x = await f.upload(a);
      const read = async (result) => (await result).toArray();
      for (const range of [[], [5], [0, 0], [8191, 8193], [100, 17_000], [18_018]]) {
        assert.deepEqual(await read(f.slice(x, ...range)), a.slice(...range));
      }
      const joined = await f.concat([x, [], a.slice(0, 7), pack(a.slice(9, 99), f.elementBytes), x]);
      assert.deepEqual(await joined.toArray(), [...a, ...a.slice(0, 7), ...a.slice(9, 99), ...a]);
      for (const indices of [
        [],
        [18_017, 0, 0, 8192],
        Uint32Array.from({ length: 9000 }, (_, i) => (i * 7919) % 18_018),
      ]) {
        const expected = Array.from(indices, (index) => a[index]);
        assert.deepEqual(await read(f.gather(x, indices)), expected);
      }
      for (const rows of [1, 2, 7, 9, 143, 6006, 9009, 18_018]) {
        const expected = a.map((_, at) => a[(at % rows) * (a.length / rows) + Math.floor(at / rows)]);
        assert.deepEqual(await read(f.transpose(x, rows)), expected, `${rows} rows`);
      }
      assert.deepEqual(
        await f.transpose(pack([0n, 1n, 2n, 2n], f.elementBytes), 2),
        pack([0n, 2n, 1n, 2n], f.elementBytes),
      );
      assert.deepEqual([await f.concat([[1n], x]), await f.concat([]), await f.transpose([], 3)], [[1n, ...a], [], []]);
    });
  });
}

test("bad arguments of those calls are refused by name and index", async () => {
  const f = chunked.field("goldilocks");
  const x = await f.upload([1n, 2n, 3n]);
  const foreign = await chunked.field("babybear").upload([1n]);
  for (const [call, message] of [
    [() => f.slice(x, 0, 4), /^end is 4. Give a number from 0 to 3/],
    [() => f.slice(x, 3, 2), /^start is 3/],
    [() => f.slice(x, -1), /^start is -1/],
    [() => f.concat(x), /^parts has the type object/],
    [() => f.concat([x, [f.modulus]]), /^parts\[1\]\[0\] is not below/],
    [() => f.concat([x, pack([0n, f.modulus], 8)]), /^parts\[1\]\[1\] is not below/],
    [() => f.concat([x, foreign]), /^parts\[1\] is a vector of babybear/],
    [() => f.gather(x, [0, 3]), /^indices\[1\] is 3. Give a number from 0 to 2/],
    [() => f.gather(x, Uint32Array.of(2 ** 32 - 1)), /^indices\[0\] is 4294967295/],
    [() => f.gather(x, [-1]), /^indices\[0\] is -1/],
    [() => f.gather(x, [0.5]), /^indices\[0\] is 0.5. Give a whole/],
    [() => f.gather(x, [0n]), /^indices\[0\] has the type bigint/],
    [() => f.gather(x, new Int32Array(1)), /^indices has the type object/],
    [() => f.gather([], [0]), /^indices\[0\] names an element of an empty vector/],
    [() => f.transpose(x, 2), /^rows is 2. Give a number that divides the 3 elements/],
    [() => f.transpose(x, 0), /^rows is 0/],
    [() => f.dot(x, [1n]), /^b has the length 1, but a has the length 3/],
    [() => f.evaluate(x, f.modulus), /^x is not below/],
    [() => f.powers(f.modulus, 1), /^base is not below/],
    [() => f.powers(2n, -1), /^count is -1/],
  ]) {
    await assertFails(call, "invalid-input", message);
  }
  await assertFails(() => f.powers(2n, 2 ** 27 + 1), "limit", /^count is 134217729/);
  const long = await f.powers(1n, 2 ** 16);
  await assertFails(() => f.concat(Array(2049).fill(long)), "limit", /^parts has 134283264 elements in all/);

  const indices = [[2], Uint32Array.of(1)];
  const calls = indices.map((list) => f.gather([5n, 6n, 7n], list));
  for (const list of indices) list.fill(0);
  assert.deepEqual(await Promise.all(calls), [[7n], [6n]]);
});

describe("a GPU that goes wrong after its trials", () => {
  const f = chunked.field("goldilocks");
  const list = Array.from({ length: 80 }, (_, at) => BigInt(at + 2));
  const resident = (call) => async () => (await call(await f.upload(list))).toArray();

  test("gives self-test, whether it computes or reads wrongly", async () => {
    await assertSampled({
      mul: () => f.mul(list, list),
      inv: () => f.inv(list),
      sum: () => f.sum(list),
      map: resident((x) => f.map("x^2 + 3*x", { x })),
      fold: () => f.fold(list.slice(0, 64), { challenge: 5n }),
      extension: () => f.extension().mul(list.slice(0, 30), list.slice(30, 60)),
      chain: resident(async (x) => f.mul(await f.mul(x, x), 3n)),
      transpose: resident((x) => f.transpose(x, 4)),
      powers: resident(() => f.powers(3n, 80)),
      prefixProduct: resident((x) => f.prefixProduct(x)),
    });
    await withFault(FLIPPED, () => assertNoticed(resident((x) => x)));
  });

  test("leaves no wrong vector to be read or used later", async () => {
    const x = await f.upload(list);
    let wrong;
    await assertNoticed(async () => {
      wrong = await withFault(LAZY, () => f.mul(x, x));
      return (await f.mul(wrong, 5n)).toArray({ end: 1 });
    });
    await assertFails(() => wrong.toArray({ end: 1 }), "self-test", /product kernel/);
    await assertFails(() => f.mul(wrong, 2n), "self-test", /product kernel/);
    assert.deepEqual(await (await f.mul(x, 1n)).toArray(), list);
  });

  test("is not taken for bad input", async () => {
    // The one word that comes back is the complement of the index that has no inverse.
    const onRead = (words) => words.length === 1 && words.set([~3]);
    await assertFails(() => withFault({ onRead }, () => f.inv(list)), "self-test", /not confirm/);
  });
});

/** An engine whose GPU counts its submissions and the waits for it, and has no room for a buffer of `full` bytes. */
const seen = { devices: [], waits: 0, submissions: 0, full: 0 };
const watched = await openEngine({
  gpu: await watchedGpu((device) => {
    seen.devices.push(device);
    const { createBuffer, pushErrorScope, popErrorScope, queue } = device;
    const { submit } = queue;
    const scopes = [];
    queue.submit = (commands) => {
      seen.submissions++;
      submit.call(queue, commands);
    };
    device.pushErrorScope = (filter) => {
      scopes.push({ filter });
      pushErrorScope.call(device, filter);
    };
    device.popErrorScope = () => {
      const { error } = scopes.pop();
      return popErrorScope.call(device).then((own) => error ?? own);
    };
    device.createBuffer = (descriptor) => {
      if (descriptor.size === seen.full) {
        const scope = scopes.findLast(({ filter }) => filter === "out-of-memory");
        scope.error = Object.create(null, {
          constructor: { value: { name: "GPUOutOfMemoryError" } },
          message: { value: "no room" },
        });
      }
      const buffer = createBuffer.call(device, descriptor);
      const { mapAsync } = buffer;
      buffer.mapAsync = (...range) => {
        seen.waits++;
        return mapAsync.apply(buffer, range);
      };
      return buffer;
    };
  }),
});

describe("the queue", () => {
  const f = watched.field("goldilocks");
  const F = Field(f.modulus);
  const values = seeded(f.modulus, 64);

  async function chain(x, count, options) {
    let product = await f.mul(x, x, options);
    for (let done = 1; done < count; done++) {
      const before = product;
      product = await f.mul(product, x, options);
      before.dispose();
    }
    return product;
  }
  const raised = (exponent) => values.map((value) => F.pow(value, exponent));

  test("a chain of resident calls waits for the GPU only at its read", async () => {
    const x = await f.upload(values);
    await (await chain(x, 1)).toArray();
    seen.waits = 0;
    const product = await chain(x, 100);
    assert.equal(seen.waits, 0);
    assert.deepEqual(await product.toArray(), raised(101n));
    assert.ok(seen.waits <= 2);
  });

  test("it holds a bounded amount of work, however many calls come at once", async () => {
    const x = await f.powers(3n, 2 ** 11);
    await f.pow([2n], 3n);
    seen.waits = 0;
    // Each is a small part of what the queue takes, and together they are many times that.
    await Promise.all(Array.from({ length: 100 }, async () => (await f.pow(x, 2n ** 32n - 1n)).dispose()));
    assert.ok(seen.waits > 0 && seen.waits < 100, `${seen.waits} waits`);
  });

  test("a call is still refused by itself, and spoils nothing that is queued", async () => {
    const x = await f.upload(values.with(9, 0n).map((value, at) => (at < 9 ? value || 1n : value)));
    const queued = await chain(await f.upload(values), 5);
    await assertFails(async () => f.inv(await f.square(x)), "invalid-input", /^a\[9\] is 0/);
    await assertFails(() => f.add(x, [1n]), "invalid-input", /^b has the length 1/);
    seen.full = 8 * 77;
    await assertFails(() => f.powers(2n, 77), "limit", /GPU is out of memory/);
    await assertFails(() => f.upload(Array(77).fill(0n)), "limit", /GPU is out of memory/);
    seen.full = 0;
    assert.equal((await (await f.powers(2n, 77)).toArray())[76], F.pow(2n, 76n));
    assert.deepEqual(await queued.toArray(), raised(6n));
  });

  test("a pause holds a chain, a signal stops it, and at a low load each call waits for its turn", async () => {
    const x = await f.upload(values);
    watched.pause();
    const stop = new AbortController();
    const [held, stopped] = [chain(x, 3), chain(x, 3, { signal: stop.signal })];
    seen.submissions = 0;
    await sleep(100);
    stop.abort("enough");
    await assert.rejects(stopped, (reason) => reason === "enough");
    assert.equal(seen.submissions, 0);
    watched.setLoad(0.9);
    watched.resume();
    seen.waits = 0;
    const product = await held;
    watched.setLoad(1);
    assert.ok(seen.waits >= 3);
    assert.deepEqual(await product.toArray(), raised(4n));
  });
});

describe("a large upload", () => {
  const f = watched.field("goldilocks");
  const original = new Uint8Array(new Uint32Array(2 ** 21 + 2).map((_, at) => at).buffer);

  test("takes its bytes as they were at the call, and passes by WebAssembly's memory both ways", async () => {
    const large = new Uint8Array(2 ** 26).fill(7);
    const before = wasmExports().memory.buffer.byteLength;
    const upload = f.upload(large);
    large.fill(0);
    const x = await upload;
    assert.equal(Buffer.compare(await x.toBytes(), large.fill(7)), 0);
    // It keeps 32 MiB free, so it had no room for the vector.
    assert.ok(before < 2 ** 26 + 2 ** 25 && wasmExports().memory.buffer.byteLength - before < 2 ** 24);
    x.dispose();
  });

  test("comes back whole or in part, and names its first bad element", async () => {
    const x = await f.upload(original);
    assert.equal(Buffer.compare(await x.toBytes(), original), 0);
    assert.equal(Buffer.compare(await x.toBytes({ start: 1 }), original.subarray(8)), 0);
    const into = new Uint8Array(original.length + 3).subarray(3);
    assert.equal(await x.toBytes({ into }), into);
    assert.equal(Buffer.compare(into, original), 0);
    await assertFails(() => x.toBytes({ into, end: 1 }), "invalid-input", /^into has 8388616 bytes. Give 8\./);
    const interrupted = x.toBytes({ into });
    structuredClone(into.buffer, { transfer: [into.buffer] });
    await assertFails(() => interrupted, "invalid-input", /^into was transferred/);
    const bad = original.slice().fill(255, 8 * 2 ** 20);
    bad.set(pack([f.modulus - 1n, f.modulus], 8), 8 * 999_998);
    await assertFails(() => f.upload(bad), "invalid-input", /^values\[999999\] is not below the modulus/);
    seen.full = original.length - 8;
    await assertFails(() => f.upload(original.subarray(8)), "limit", /GPU is out of memory/);
    seen.full = 0;
  });

  test("and what was queued, are gone with their device, and the next upload gets a new one", async () => {
    const square = await f.square(await f.upload(original));
    seen.devices[0].destroy();
    await assertFails(() => square.toArray({ end: 1 }), "device-lost", /lost/);
    seen.devices[1].destroy();
    await seen.devices[1].lost;
    const changing = original.slice();
    const upload = f.upload(changing);
    changing.fill(0);
    assert.equal(Buffer.compare(await (await upload).toBytes(), original), 0);
  });
});
