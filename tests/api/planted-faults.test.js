// A GPU that computes wrongly, from the start or only once it has passed its tests. Every job must notice.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";
import { publicKeyOf, saving } from "../support/work-files.js";

const cpu = await openEngine({ backend: "cpu" });

/** While this is set, it alters the words of everything that is read back from the GPU. */
let fault;

function plant(device) {
  const compile = device.createShaderModule.bind(device);
  // Only the kangaroo's large workgroups share an inversion, and only they have a barrier.
  const spoil = (code) =>
    code.includes("workgroupBarrier") ? code.replace("state.x + hop.x", "state.x + hop.y") : code;
  device.createShaderModule = ({ code }) => compile({ code: spoil(code) });
  const create = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = create(descriptor);
    const mapped = buffer.getMappedRange.bind(buffer);
    buffer.getMappedRange = (...range) => {
      const bytes = mapped(...range);
      fault?.(new Uint32Array(bytes));
      return bytes;
    };
    return buffer;
  };
}

const engine = await openEngine({ gpu: await watchedGpu(plant), limbs: "float", limits: "default" });

async function withFault(planted, call) {
  fault = planted;
  try {
    return await call();
  } finally {
    fault = undefined;
  }
}

describe("the kangaroo", () => {
  const present = { publicKey: publicKeyOf(0x2345678n), bits: 26 };
  const absent = { publicKey: publicKeyOf(1n << 90n), bits: 26 };
  const [HEAD, FINGERPRINT, SOURCE, DISTANCE, PARTNER, REPORT_WORDS] = [5, 0, 2, 3, 6, 9];
  const MET_LEVEL = 254;

  /** Alters word `at` of every `nth` report. A batch's output is a head that starts with a count, and the reports. */
  function inReports(at, change, nth = 1) {
    let seen = 0;
    return (words) => {
      if (words.length % REPORT_WORDS !== HEAD) return;
      for (let first = HEAD; first < Math.min(words.length, HEAD + words[0] * REPORT_WORDS); first += REPORT_WORDS) {
        const isMeeting = words[first + SOURCE] >>> 24 === MET_LEVEL;
        if (++seen % nth === 0) words[first + at] = change(words[first + at], isMeeting);
      }
    };
  }

  // The faults below come after the kernel has passed its test.
  before(() => engine.kangaroo.solve(present));

  test("selfTest() finds a fault in a kernel that only long searches choose", async () => {
    // Only to save time, it compiles no kernel of another job. Their errors come after the kangaroo's.
    const narrow = (device) => {
      plant(device);
      const compile = device.createComputePipelineAsync.bind(device);
      device.createComputePipelineAsync = (pipeline) =>
        /kangaroo|field check|rounding/.test(pipeline.label) ? compile(pipeline) : Promise.reject(new Error("No."));
    };
    const engine = await openEngine({ gpu: await watchedGpu(narrow), limbs: "float", limits: "default" });
    assert.equal((await engine.kangaroo.solve(present)).key, 0x2345678n);
    await assertFails(() => engine.selfTest(), "self-test", /wrong kangaroo steps/);
  });

  const faults = {
    distances: () => inReports(DISTANCE, (word) => word ^ 2),
    fingerprints: () => inReports(FINGERPRINT, (word) => word ^ 1),
    levels: () => inReports(SOURCE, (word) => word + (3 << 24)),
    "distances, in one point of 16": () => inReports(DISTANCE, (word) => word ^ 2, 16),
  };
  for (const [name, planted] of Object.entries(faults)) {
    test(`gives no verdict from a GPU that reports wrong ${name}`, async () => {
      await assertFails(() => withFault(planted(), () => engine.kangaroo.solve(absent)), "self-test", /not confirm/);
    });
  }

  test("saves the true points, and only those, when the GPU goes bad in mid-search", async () => {
    const saved = {};
    let good = 0;
    const onProgress = ({ points }) => {
      good ||= points;
      if (good > 0) fault = faults.distances();
    };
    const search = () =>
      engine.kangaroo.solve({ ...absent, bits: 40, distinguishedBits: 2, onProgress, ...saving(saved) });
    await assertFails(() => withFault(undefined, search), "self-test", /not confirm/);
    assert.ok(cpu.kangaroo.inspect((await cpu.kangaroo.merge([saved.work])).work).points >= good);
  });

  test("halts at the meetings of its sieve, and goes on to the key when they are false", async () => {
    let meetings = 0;
    const spoil = inReports(PARTNER, (word, isMeeting) => (isMeeting && ++meetings ? word ^ 2 : word));
    // The host's own points may give the key first.
    for (let tries = 0; meetings < 3; tries++) {
      assert.ok(tries < 30);
      assert.equal((await withFault(spoil, () => engine.kangaroo.solve(present))).key, 0x2345678n);
    }
  });

  test("refuses a kernel whose sieve shows no meeting", async () => {
    const blind = (device) => {
      const compile = device.createShaderModule.bind(device);
      device.createShaderModule = ({ code }) => compile({ code: code.replace("known == tag", "known == ~tag") });
    };
    const { kangaroo } = await openEngine({ gpu: await watchedGpu(blind), limbs: "float" });
    await assertFails(() => kangaroo.solve(present), "self-test", /wrong kangaroo steps/);
  });

  test("outlives one wrong point", async () => {
    let left = 1;
    const stray = inReports(DISTANCE, (word) => (left-- > 0 ? word ^ 2 : word));
    assert.equal((await withFault(stray, () => engine.kangaroo.solve(present))).key, 0x2345678n);
    assert.ok(left < 0);
  });
});

test("a vanity search gives no key that the CPU does not confirm", async () => {
  const search = (prefix) => engine.vanity.search({ prefix });
  assert.match((await search("0xab")).address, /^0xab/i);
  // The output is a count, and then the place of each hit.
  const claimHit = (words) => words.set([1, 0]);
  await assertFails(() => withFault(claimHit, () => search("0xabcdef0123")), "self-test", /does not match/);
  const salt = (prefix) => engine.vanity.search({ kind: "create3", factory: "createx", prefix });
  assert.match((await salt("0xa")).address, /^0xa/i);
  await assertFails(() => withFault(claimHit, () => salt("0xabcdef0123")), "self-test", /does not match/);
});

test("a Tip5 search gives no nonce that the CPU does not confirm", async () => {
  const easy = { message: [1n], target: 2n ** 60n };
  assert.deepEqual(await engine.tip5.mine(easy), await cpu.tip5.mine(easy));
  // The output is the complement of the first hit's place in its batch.
  const claimHit = (words) => words.set([~0]);
  await assertFails(
    () => withFault(claimHit, () => engine.tip5.mine({ ...easy, target: 1n })),
    "self-test",
    /not confirm/,
  );
});
