// What people write, with each entry. It is compiled, never run.
import { type FieldVector, open } from "fieldhop";
import { open as openKeys } from "fieldhop/keys";
import { FieldhopError, open as openWorker, type WorkerEngine } from "fieldhop/worker";
import { open as openZk } from "fieldhop/zk";

declare const xs: bigint[];
declare const bytes: Uint8Array;

export async function directly() {
  const engine = await open({ wasm: new URL("https://example.com/fieldhop.wasm") });
  const f = engine.field("stark252");
  using v = await f.upload(xs);
  using square = await f.mul(v, v);
  const hashes: bigint[] = await engine.stark.poseidon(xs.map((x) => [x, x]));
  const pairs = hashes.map((x) => [x, x]);
  await engine.stark.pedersen(pairs);
  const table = await engine.kangaroo.makeTable({ bits: 30, onProgress: async () => {} });
  await engine.kangaroo.solve({ publicKey: "", bits: 30, onCheckpoint: (work) => new Blob([work]) });
  return [hashes, new Blob([table, await square.toBytes(), await f.neg(bytes)]), engine.info.reason?.length];
}

export async function throughTheWorker() {
  const engine: WorkerEngine = await openWorker({ backend: "cpu", wasm: bytes, workerUrl: "worker.js" });
  const f = await engine.field("stark252");
  using v = await f.upload(xs);
  using square = await engine.field("stark252").mul(v, v);
  const hashes: bigint[] = await engine.stark.poseidon(xs.map((x) => [x, x]));
  const pairs = hashes.map((x) => [x, x]);
  await engine.stark.pedersen(pairs);
  const table = await engine.kangaroo.makeTable({ bits: 30 });
  const properties: [bigint, bigint, number, readonly number[], string] = [
    f.modulus,
    await engine.field("goldilocks").modulus,
    square.length,
    engine.csidh.primes,
    engine.info.adapter,
  ];
  // Generics and overloads are kept.
  const forms: [bigint[], Uint8Array, FieldVector] = [await f.neg(xs), await f.neg(bytes), await f.neg(v)];
  const words: BigUint64Array = await engine.tip5.hash10(new BigUint64Array(10));
  const { partialKey } = await engine.vanity.search({ prefix: "1A", publicKey: "" });
  const any = await engine.field({ modulus: 97n, generator: 5n });
  const mapped: [bigint[], FieldVector] = [await any.map("a*k", { a: xs, k: 2n }), await f.map("a*b", { a: v, b: v })];
  const folded: FieldVector = await (await f.extension()).fold(v, { challenge: xs, offset: await f.rootOfUnity(8) });
  const kernel = await engine.field(folded.field).kernel("");
  await f.concat([await kernel.run(mapped[1], xs, 1n), await kernel.run(v, v, { onProgress: ({ rate }) => rate })]);
  // What is immediate in the engine gives a promise.
  const promises: [Promise<string>, Promise<{ count: bigint }>, Promise<Uint8Array>, Promise<void>] = [
    engine.tip5.toHex(words),
    engine.kangaroo.range({ bits: 8 }),
    engine.csidh.fromCoefficient(0n),
    engine.close(),
  ];
  // @ts-expect-error It has to be awaited.
  engine.vanity.createKey().privateKey;
  // @ts-expect-error An array gives an array.
  (await f.neg(xs)).dispose();
  // @ts-expect-error It cannot cross to a worker.
  await openWorker({ gpu: undefined });
  return [hashes, new Blob([table]), properties, forms, partialKey, promises, new FieldhopError("limit", "").code];
}

export async function inParts() {
  const [zk, keys] = [await openZk(), await openKeys()];
  using v = await zk.field("stark252").upload(xs);
  // @ts-expect-error It has no such job.
  zk.kangaroo;
  // @ts-expect-error Nor has this.
  keys.stark;
  return [await zk.stark.merkleRoot(v), keys.vanity.createKey().publicKey];
}

export async function addresses() {
  const [{ vanity }, worker] = [await openKeys(), await openWorker()];
  const code = { kind: "create2", deployer: "", initCode: bytes } as const;
  const salts: string[] = [
    (await vanity.search({ ...code, prefix: "0x??c0de", mask: 0x3fffn, target: 0n })).salt,
    (await worker.vanity.search({ kind: "create3", factory: "createx", sender: "", suffix: "00" })).salt,
    (await vanity.best({ ...code, score: "zeroBytes", seconds: 1, onResult: ({ score }) => score + 1 })).salt,
  ];
  const { account, privateKey } = await vanity.search({ kind: "create", nonce: 1, prefix: "0x00" });
  const { keypairFile, secretKey } = await worker.vanity.search({ kind: "solana", suffix: "hop" });
  const { wif } = vanity.derive({ kind: "p2wpkh", network: "litecoin", privateKey });
  // @ts-expect-error A salt has no key.
  (await vanity.search({ ...code, prefix: "0x00" })).privateKey.length;
  return [salts, account, new Blob([keypairFile, secretKey]), wif];
}

export async function proving() {
  const { field, stark, tip5 } = await openZk();
  const f = field("goldilocks");
  using matrix = await f.concat([await f.powers(3n, 8), xs]);
  const tree = await tip5.merkleTree(await tip5.hashVarlen({ elements: matrix, lengths: 2 }));
  const listed = await stark.merkleTree(xs, { sorted: true });
  const paths: [Promise<bigint[][]>, bigint[]] = [tip5.merklePath(tree, 0), stark.merklePath(listed, 0)];
  tree.nodes.dispose();
  return [stark.verifyMerklePath(listed.root, 0, 1n, paths[1], listed), (await f.sum(matrix)) + 1n];
}
