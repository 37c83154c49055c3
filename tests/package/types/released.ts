// A program written for version 0.1, which uses each type that it exported. It is compiled, never run.
import type * as F from "fieldhop";
import { FieldhopError, open } from "fieldhop";

declare const gpu: F.Gpu;
declare const bytes: Uint8Array;
declare const words: BigUint64Array;

const options: F.OpenOptions = { backend: "auto", limbs: "float", limits: "default", gpu };
const engine: F.Engine = await open(options);
const info: F.EngineInfo = { backend: engine.info.backend, adapter: "", software: engine.info.software };
const call: F.CallOptions = { signal: undefined, onProgress: ({ operations, rate }: F.Progress) => operations / rate };
const search: F.CallOptions<F.SearchProgress> = { onProgress: ({ probability }) => probability.toFixed() };
const passed: F.SelfTestResult[] = await engine.selfTest(call);
const code: F.ErrorCode = new FieldhopError("limit", info.adapter, passed[0]?.name).code;

export async function useKangaroo(kangaroo: F.Kangaroo = engine.kangaroo) {
  const ranges: F.KeyRangeInput[] = [{ start: 1n, end: "ff", stride: 2n }, { template: "3?" }];
  const [input = { bits: 8 }] = ranges;
  const { start, end }: F.KeyRange = kangaroo.range(input);
  const publicKey: F.PublicKeyInput = bytes;
  const table: F.TableOptions = {
    bits: 30,
    memory: 1,
    operations: 1,
    onProgress: (at: F.KangarooProgress) => at.sample,
  };
  const tuning: F.KangarooTuning = { herd: 1, distinguishedBits: 1, table: await kangaroo.makeTable(table) };
  const settings: F.KangarooSearchOptions = { ...tuning, resume: [bytes], onSave: ({ work }: F.WorkPiece) => work };
  const one: F.SolveOptions = { ...settings, publicKey, start, end, onCheckpoint: (work: Uint8Array) => work };
  const job: F.KangarooJob = kangaroo.parseJob("");
  const all: F.SolveAllOptions = { ...job, onResult: (result, index) => result.seconds + index };
  const result: F.SolveResult = await kangaroo.solve(one);
  const question: F.KangarooEstimateOptions = { ...input, ...tuning, keys: (await kangaroo.solveAll(all)).length };
  const { backend }: F.KangarooEstimate = await kangaroo.estimate(question);
  const { work, keys }: F.MergedWork = await kangaroo.merge([bytes], call);
  const { kind }: F.WorkSummary = kangaroo.inspect(work);
  const key: bigint | null | undefined = result.found ? result.key : (result.keyOutsideRange ?? keys[0]);
  // @ts-expect-error A result that may be not found has no key.
  result.key;
  return [key, backend satisfies "webgpu" | "cpu", kind satisfies "search" | "table", code];
}

export async function useVanity(vanity: F.Vanity = engine.vanity) {
  const kind: F.AddressKind = "p2tr";
  const address: F.AddressPattern = { kind, prefix: ["bc1p"], ignoreCase: false, compressed: true };
  const mask: F.MaskPattern = { kind: "x-mask", mask: 1n, target: "1" };
  const pattern: F.VanityPattern = code === "limit" ? address : mask;
  const estimate: F.VanityEstimate = vanity.estimate(pattern);
  const watch: F.VanityOptions<F.AddressKey> = { ...search, onResult: (key) => key.address.length + key.index };
  const key: F.VanityResult<F.AddressKey> = await vanity.search({ ...address, ...watch });
  const masked: F.MaskKey[] = await vanity.searchMany({ ...mask, count: 2 });
  const each: F.AddressKey[] = await vanity.searchAll({ prefix: ["1A", "1B"] });
  const { publicKey, privateKey }: F.KeyPair = vanity.createKey();
  const { partialKey }: F.PartialKey = await vanity.search({ ...pattern, publicKey });
  const whole: F.AddressKey | F.MaskKey = vanity.combine({ privateKey, partialKey });
  return [estimate.kind satisfies F.VanityKind, key.wif, masked, each, whole, vanity.derive({ kind, privateKey }).nsec];
}

export async function useFields(name: F.FieldName = "stark252", stark: F.Stark = engine.stark) {
  const f: F.Field = engine.field(name);
  const square = <T extends F.Elements>(a: T): Promise<F.SameForm<T>> => f.mul(a, a);
  const vector: F.FieldVector = await square(await f.upload([f.modulus - 1n] as const));
  const orZero: F.OrZeroOptions = { orZero: true };
  const part: F.ReadOptions = { start: 0, end: vector.length };
  const layout: F.WgslOptions = { limbs: "integer" };
  const ntt: F.NttOptions = { inverse: true, offset: 3n, size: 2 };
  const pairs: F.Pairs = [[1n, 2n]];
  const messages: F.MessagesOptions = { length: 2 };
  const tree: F.MerkleOptions = { hash: "pedersen" };
  const arrays: bigint[][] = [await f.inv([0n], orZero), await vector.toArray(part), await stark.poseidon(pairs)];
  let packed: Uint8Array = await stark.poseidonMany(await stark.ntt(bytes, ntt), messages);
  packed = await vector.toBytes();
  vector.dispose();
  return [arrays, (await stark.merkleRoot(packed, tree)) + 1n, (await f.wgsl(layout)).length, f.elementBytes];
}

export async function useTip5(tip5: F.Tip5 = engine.tip5) {
  const message: F.Tip5Elements = [1n];
  const messages: F.Tip5Messages<BigUint64Array> = { elements: words, lengths: 8 };
  const packed: F.Tip5Packed = (await tip5.hashVarlen(messages)) satisfies BigUint64Array;
  const tree: F.MerkleTree = await tip5.merkleTree(packed);
  const own: F.MerkleTree = { root: tree.root, height: 1, nodes: words };
  const root: F.Tip5Digest = tree.root;
  const hex: F.Tip5DigestLike = tip5.toHex(root);
  const proof: F.MerkleProof = tip5.merkleProof(own, [0]);
  const range: F.NonceRange = { firstNonce: 0n, count: 9, onProgress: ({ nextNonce }: F.MineProgress) => nextNonce };
  const mining: F.MineOptions = { ...range, message, target: root[4] };
  const hit: F.MineHit | null = await tip5.mine(mining);
  const pow: F.NeptunePow<F.Tip5DigestLike> = { root, nonce: hex, pathA: [], pathB: tip5.merklePath(tree, 0) };
  const template: F.NeptuneTemplate = { pow, mastPaths: { pow: [hex], header: [root], kernel: [words] } };
  const neptune: F.NeptuneOptions = { ...template, ...range, target: hex, vary: "root" };
  const block: F.NeptuneHit | null = await tip5.mineNeptune(neptune);
  return [tip5.verifyMerkleProof(hex, proof) satisfies boolean, hit?.nonce, block?.pow.root[0]];
}

export async function useCsidh(csidh: F.Csidh = engine.csidh) {
  const bound: F.CsidhKeyOptions = { bound: 5 };
  const keys: F.CsidhPrivateKey[] = [...(await csidh.generateKeys(1, bound)), csidh.primes, new Int8Array(74)];
  const curves: F.CsidhPublicKey[] = [...(await csidh.publicKeys(keys)), csidh.toCoefficient(bytes)];
  const secrets: Uint8Array[] = await csidh.sharedSecrets(keys, curves, {
    onProgress: (at: F.CsidhProgress) => at.total,
  });
  return secrets;
}
