// What every call does with its options and arguments, whatever its job.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { FieldhopError, open } from "../../pkg/index.js";
import { assertFails, openEngine } from "../support/engine.js";

const engine = await openEngine({ backend: "cpu" });
const { kangaroo, lists, vanity, tip5, stark, csidh } = engine;
const field = engine.field("goldilocks");
const extension = field.extension();
const vector = await field.upload([4n]);

const G = "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798";
const range = { start: 1n, end: 0xffn };
const digest = [1n, 2n, 3n, 4n, 5n];
const digests = (count) => Array(count).fill(digest);
const neptune = {
  pow: { root: digest, pathA: digests(29), pathB: digests(29), nonce: digest },
  mastPaths: { pow: digests(3), header: digests(2), kernel: digests(1) },
};

/** Each call that takes options, with a misspelling and the option that it stands for. */
const CALLS = [
  ["open", (o) => open({ backend: "cpu", ...o }).then((other) => other.close()), "limit", "limits"],
  ["kangaroo.solve", (o) => kangaroo.solve({ publicKey: G, ...range, ...o }), "onCheckPoint", "onCheckpoint"],
  ["kangaroo.solveAll", (o) => kangaroo.solveAll({ publicKeys: [G], ...range, ...o }), "on_result", "onResult"],
  ["kangaroo.estimate", (o) => kangaroo.estimate({ ...range, ...o }), "distinguishBits", "distinguishedBits"],
  ["kangaroo.range", (o) => kangaroo.range({ ...range, ...o }), "strid", "stride"],
  ...["parseJob", "parseJobs"].map((name) => [`kangaroo.${name}`, (o) => kangaroo[name](G, o), "detail", "details"]),
  ["kangaroo.parseRange", (o) => kangaroo.parseRange("1:2", o), "decimel", "decimal"],
  ...["numbers", "rows", "words"].map((name) => [`lists.${name}`, (o) => lists[name]("1", o), "headers", "header"]),
  ["vanity.derive", (o) => vanity.derive({ kind: "p2pkh", privateKey: "1", ...o }), "compresed", "compressed"],
  ["field.upload", (o) => field.upload([1n], o), "singal", "signal"],
  ...["add", "sub", "mul", "pow"].map((name) => [`field.${name}`, (o) => field[name]([1n], 2n, o), "Signal", "signal"]),
  ...["neg", "square"].map((name) => [`field.${name}`, (o) => field[name]([1n], o), "onprogress", "onProgress"]),
  ...["inv", "sqrt"].map((name) => [`field.${name}`, (o) => field[name]([1n], o), "orZeros", "orZero"]),
  ["field.map", (o) => field.map("a", { a: [1n] }, o), "singal", "signal"],
  ["field.ntt", (o) => field.ntt([1n, 2n], o), "colums", "columns"],
  ["field.multiplyPolynomials", (o) => field.multiplyPolynomials([1n], [1n], o), "singal", "signal"],
  ["field.fold", (o) => field.fold([1n, 2n], { challenge: 1n, ...o }), "ofset", "offset"],
  ...["add", "sub", "mul", "dot", "evaluate"].map((name) => {
    return [`extension.${name}`, (o) => extension[name]([1n, 2n, 3n], [1n, 2n, 3n], o), "singal", "signal"];
  }),
  ...["inv", "ntt", "sum"].map((name) => [`extension.${name}`, (o) => extension[name]([], o), "singal", "signal"]),
  ["extension.fold", (o) => extension.fold([], { challenge: 1n, ...o }), "ofset", "offset"],
  ["field.wgsl", (o) => field.wgsl(o), "limb", "limbs"],
  ...["prefixProduct", "sum"].map((name) => [`field.${name}`, (o) => field[name]([1n], o), "signl", "signal"]),
  ["field.slice", (o) => field.slice([1n], 0, 1, o), "signl", "signal"],
  ["field.concat", (o) => field.concat([[1n]], o), "signl", "signal"],
  ["field.gather", (o) => field.gather([1n], [0], o), "signl", "signal"],
  ["field.transpose", (o) => field.transpose([1n], 1, o), "signl", "signal"],
  ["field.powers", (o) => field.powers(2n, 3, o), "signl", "signal"],
  ["field.dot", (o) => field.dot([1n], [1n], o), "signl", "signal"],
  ["field.evaluate", (o) => field.evaluate([1n], 2n, o), "signl", "signal"],
  ["vector.toArray", (o) => vector.toArray(o), "strat", "start"],
  ["vector.toBytes", (o) => vector.toBytes(o), "edn", "end"],
  ["stark.ntt", (o) => stark.ntt([1n, 2n], o), "invers", "inverse"],
  ["stark.multiplyPolynomials", (o) => stark.multiplyPolynomials([1n], [1n], o), "signall", "signal"],
  ...["poseidon", "pedersen", "poseidonMany"].map((name) => {
    return [`stark.${name}`, (o) => stark[name]([[1n, 2n]], o), "onProgres", "onProgress"];
  }),
  ["stark.poseidonSingle", (o) => stark.poseidonSingle([1n], o), "sginal", "signal"],
  ["stark.merkleRoot", (o) => stark.merkleRoot([1n, 2n], o), "hsah", "hash"],
  ["stark.merkleTree", (o) => stark.merkleTree([1n, 2n], o), "sortd", "sorted"],
  ["stark.merklePaths", (o) => stark.merklePaths({ nodes: [0n, 1n] }, [0], o), "signl", "signal"],
  ["stark.verifyMerklePath", (o) => stark.verifyMerklePath(1n, 0, 1n, [], o), "sortd", "sorted"],
  ["tip5.merklePaths", (o) => tip5.merklePaths({ nodes: new BigUint64Array(10) }, [0], o), "signl", "signal"],
  ...["hashVarlen", "hash10", "hashPairs"].map((name) => [`tip5.${name}`, (o) => tip5[name]([], o), "signl", "signal"]),
  ...["merkleRoot", "merkleTree"].map((name) => [`tip5.${name}`, (o) => tip5[name]([digest], o), "signl", "signal"]),
  ["tip5.mine", (o) => tip5.mine({ message: [], target: 2n ** 63n, ...o }), "firstNounce", "firstNonce"],
  ["tip5.mineNeptune", (o) => tip5.mineNeptune({ ...neptune, target: digest, count: 1, ...o }), "very", "vary"],
  ["csidh.generateKeys", (o) => csidh.generateKeys(1, o), "bounds", "bound"],
  ...["publicKeys", "validate"].map((name) => [`csidh.${name}`, (o) => csidh[name]([], o), "signl", "signal"]),
  ...["sharedSecrets", "act"].map((name) => [`csidh.${name}`, (o) => csidh[name]([], [], o), "signl", "signal"]),
];

/** Those that are slow, that have no option to spare, or that refuse every unknown key. */
const REFUSING_ONLY = [
  ["engine.selfTest", (o) => engine.selfTest(o), "onProgess", "onProgress"],
  ["field.kernel", (o) => field.kernel("", o), "singal", "signal"],
  ["kangaroo.makeTable", (o) => kangaroo.makeTable({ bits: 25, ...o }), "memmory", "memory"],
  ["kangaroo.merge", (o) => kangaroo.merge([], o), "signl", "signal"],
  ["tip5.hashNeptune", (o) => tip5.hashNeptune({ pow: neptune.pow, ...o }), "mastPath", "mastPaths"],
  ["vanity.combine", (o) => vanity.combine({ privateKey: "1", ...o }), "partailKey", "partialKey"],
  ...["search", "searchMany", "searchAll", "best", "estimate"].map((name) => {
    return [`vanity.${name}`, (o) => vanity[name]({ prefix: ["1A"], ...o }), "ignorecase", "ignoreCase"];
  }),
];

const WITHOUT_OPTIONS = `engine.field field.rootOfUnity field.extension engine.pause engine.resume engine.setLoad engine.close kangaroo.parseTemplate
  kangaroo.inspect vanity.createKey vector.dispose stark.merklePath tip5.merklePath tip5.verifyMerklePath tip5.merkleProof
  tip5.verifyMerkleProof tip5.toHex csidh.toExponents csidh.fromExponents csidh.toCoefficient csidh.fromCoefficient`;

async function failure(call) {
  const error = await (async () => call())().then(
    () => assert.fail("it was accepted"),
    (thrown) => thrown,
  );
  assert.ok(error instanceof FieldhopError, String(error));
  return error;
}

test("these tests know every public method, and there is no other", () => {
  const methods = Object.entries({
    engine,
    kangaroo,
    lists,
    vanity,
    field,
    extension,
    vector,
    stark,
    tip5,
    csidh,
  }).flatMap(([name, object]) =>
    Object.getOwnPropertyNames(Object.getPrototypeOf(object)).map((key) => `${name}.${key}`),
  );
  const known = [...[...CALLS, ...REFUSING_ONLY].map(([name]) => name), ...WITHOUT_OPTIONS.split(/\s+/)];
  // `fieldhop/team` reaches the engine by this one, which the types leave out.
  known.push("engine.teamDesk");
  assert.doesNotMatch(
    readFileSync(new URL("../../pkg/index.glue.d.ts", import.meta.url), "utf8"),
    /teamDesk|export \w+ Team/,
  );
  assert.deepEqual(["open", ...methods.filter((name) => !name.endsWith(".constructor"))].sort(), known.sort());
});

for (const [name, call, typo, meant] of [...CALLS, ...REFUSING_ONLY]) {
  test(`${name} refuses ${typo}`, async () => {
    const { code, argument, message } = await failure(() => call({ [typo]: true }));
    assert.deepEqual([code, argument], ["invalid-input", meant]);
    assert.equal(message, `${typo} is not supported. Did you mean ${meant}?`);
  });
}

test("the caller's own keys, and the fields of results, are ignored", async () => {
  const words = "name label id type title value data state status mode env round cpu progress result time tags sign_up";
  const own = Object.fromEntries(words.split(" ").map((word) => [word, "mine"]));
  const { key, found, seconds } = await kangaroo.solve({ publicKey: G, ...range });
  const { labels } = kangaroo.parseJob(G);
  for (const [name, call] of CALLS) {
    const count = name.startsWith("tip5.mine") ? {} : { count: 3 };
    await assert.doesNotReject(async () => call({ ...own, ...count, key, found, seconds, labels }), name);
  }
  const job = { ...kangaroo.parseJob(`1\nff\n${G}`), ...kangaroo.range(range) };
  assert.equal((await kangaroo.solve({ ...job, publicKey: G })).key, 1n);
  assert.equal((await kangaroo.solveAll({ ...job, publicKey: G }))[0].key, 1n);
  const derived = vanity.derive({ kind: "p2pkh", privateKey: "1" });
  assert.deepEqual(vanity.derive(derived), derived);
});

test("a near miss is ignored when the option itself is there", async () => {
  assert.deepEqual(await stark.ntt([3n, 1n], { inverse: true, invers: false }), [2n, 1n]);
});

test("a vanity pattern takes no other key", async () => {
  const { argument, message } = await failure(() => vanity.estimate({ prefix: "1A", label: "mine" }));
  assert.equal(argument, "pattern");
  assert.match(message, /^label is not supported. The options are .*prefix/);
});

test("an error names an argument or an option, or nothing", async () => {
  const disposed = await field.upload([1n]);
  disposed.dispose();
  for (const [call, argument] of [
    [() => tip5.hashNeptune({ ...neptune, pow: { ...neptune.pow, pathA: [] } }), "pow"],
    [() => csidh.publicKeys([[1, 2]]), "privateKeys"],
    [() => csidh.generateKeys(1, 5), "options"],
    [() => disposed.toArray(), undefined],
  ]) {
    assert.equal((await failure(call)).argument, argument);
  }
});

test("a detached buffer is refused wherever bytes are taken", async () => {
  const detached = (Type) => {
    const array = new Type(80);
    structuredClone(array, { transfer: [array.buffer] });
    return array;
  };
  const bytes = detached(Uint8Array);
  for (const call of [
    () => field.add(bytes, 1n),
    () => field.add([], bytes),
    () => field.upload(bytes),
    () => stark.poseidon(bytes),
    () => stark.poseidonMany(bytes, { length: 1 }),
    () => tip5.hash10(bytes),
    () => tip5.hashPairs(detached(BigUint64Array)),
    () => tip5.hashVarlen([detached(BigUint64Array)]),
    () => tip5.hashVarlen({ elements: bytes, lengths: 1 }),
    () => tip5.hashVarlen({ elements: new BigUint64Array(0), lengths: detached(Uint32Array) }),
    () => tip5.mine({ message: bytes, target: 2n ** 63n }),
    () => kangaroo.inspect(bytes),
    () => kangaroo.solve({ publicKey: bytes, ...range }),
    () => kangaroo.solve({ publicKey: G, ...range, resume: [bytes] }),
    () => csidh.publicKeys([bytes]),
    () => csidh.toExponents(detached(Int8Array)),
  ]) {
    await assertFails(call, "invalid-input", /detached/).catch((error) => assert.fail(`${call}: ${error.message}`));
  }
});

test("a long list is read as it was at the call", async () => {
  const step = csidh.primes.map((prime) => (prime === 3 ? 1 : 0));
  const keys = [Buffer.from(csidh.fromExponents(step)), [...step], Int8Array.from(step)];
  const [expected] = await csidh.publicKeys([step]);
  // This takes the thread's turn, so that the next call reads nothing before it returns.
  const stop = new AbortController();
  const busy = assert.rejects(tip5.mine({ message: [], target: 1n, signal: stop.signal }));
  const call = csidh.publicKeys(keys);
  for (const key of keys.splice(0)) key.fill(0);
  stop.abort();
  assert.deepEqual(await call, Array(3).fill(expected));
  await busy;
});

test("a work file that is transferred during its call fails that call alone", async () => {
  const table = await kangaroo.makeTable({ bits: 25, operations: 1e4 });
  const stop = new AbortController();
  const busy = assert.rejects(tip5.mine({ message: [], target: 1n, signal: stop.signal }), { name: "AbortError" });
  const call = kangaroo.merge([table]);
  structuredClone(table, { transfer: [table.buffer] });
  await assertFails(() => call, "invalid-input", /^works\[0\]/);
  stop.abort();
  await busy;
});
