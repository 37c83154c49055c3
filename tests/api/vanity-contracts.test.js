import assert from "node:assert/strict";
import { test } from "node:test";
import { privateKeyToAddress } from "viem/accounts";
import { getContractAddress, hexToBytes, keccak256 } from "viem/utils";
import { assertGenuine, assertUnrelated } from "../support/addresses.js";
import { assertDeploys, CREATEX, INIT_CODE, PROXY_FACTORY, SENDER, saltedAddress } from "../support/contracts.js";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";

const engines = {
  webgpu: await openEngine({ limits: "default" }),
  cpu: await openEngine({ backend: "cpu" }),
  threads: await openEngine({ backend: "cpu", threads: 2 }),
};
const CREATE2 = { kind: "create2", deployer: PROXY_FACTORY, initCodeHash: keccak256(INIT_CODE) };
const CREATE3 = { kind: "create3", deployer: PROXY_FACTORY };
const GUARDED = { kind: "create2", factory: "createx", initCode: INIT_CODE };
const [OWN, NOBODY] = [SENDER.toLowerCase(), `0x${"00".repeat(20)}`];

/** A pattern, and what its address and its salt must look like. */
const SALTED = [
  [{ ...CREATE2, prefix: "0xc0d" }, /^0xc0d/i],
  [{ ...CREATE2, prefix: "A?b", suffix: "1" }, /^0xA.b.*1$/],
  [{ ...CREATE2, mask: 0x3fffn, target: "0x00c0" }, /[048c]0c0$/i],
  [{ ...CREATE2, suffix: "00", saltPrefix: SENDER }, /00$/, OWN],
  [{ ...CREATE2, suffix: "00", saltPrefix: `0x${"ff".repeat(28)}` }, /00$/, `0x${"ff".repeat(28)}`],
  [{ kind: "create2", factory: "deterministic-deployment-proxy", initCode: INIT_CODE, prefix: "0x00" }, /^0x00/],
  [{ ...CREATE3, prefix: "0xabc", saltPrefix: "0x01" }, /^0xabc/i, "0x01"],
  [{ ...GUARDED, prefix: "0x00" }, /^0x00/],
  [{ ...GUARDED, prefix: "0x00", saltPrefix: NOBODY }, /^0x00/, `${NOBODY}00`],
  [{ ...GUARDED, prefix: "0x00", sender: SENDER, saltPrefix: SENDER }, /^0x00/, `${OWN}00`],
  [{ ...GUARDED, prefix: "0x00", chainId: 8453 }, /^0x00/, `${NOBODY}01`],
  [{ kind: "create3", factory: "createx", prefix: "0x00", sender: SENDER, chainId: 1n }, /^0x00/, `${OWN}01`],
];

const SCORES = {
  leadingZeros: (address) => /^0x(0*)/.exec(address)[1].length,
  zeroBytes: (address) => hexToBytes(address).filter((byte) => byte === 0).length,
};

function assertCreated({ address, account, privateKey, nonce }) {
  assert.equal(account, privateKeyToAddress(`0x${privateKey}`));
  assert.equal(address, getContractAddress({ from: account, nonce: BigInt(nonce) }));
}

for (const [backend, { vanity }] of Object.entries(engines)) {
  test(`${backend}: viem derives each address from its salt, and an EVM deploys there`, async () => {
    for (const [pattern, shape, start = "0x"] of SALTED) {
      const result = await vanity.search(pattern);
      assert.match(result.address, shape);
      assert.match(result.salt, /^0x[0-9a-f]{64}$/);
      assert.equal(result.salt.slice(0, start.length), start);
      assert.equal(result.address, saltedAddress(pattern, result.salt));
      assert.equal(result.deployer, pattern.factory === "createx" ? CREATEX : PROXY_FACTORY);
      if (pattern.factory !== "createx") await assertDeploys(result);
    }
  });

  test(`${backend}: an account's contract, at each length of nonce`, async () => {
    for (const nonce of [undefined, 1, 127, 128, 256, 2 ** 32, 2n ** 64n - 2n]) {
      const result = await vanity.search({ kind: "create", prefix: "0xa", suffix: "b", nonce });
      assert.match(result.address, /^0xa.*b$/i);
      assert.equal(result.nonce, nonce ?? 0);
      assertCreated(result);
      if (!(nonce > 128)) await assertDeploys(result);
    }
    const owner = vanity.createKey();
    const partial = await vanity.search({ kind: "create", prefix: "0xab", nonce: 300, publicKey: owner.publicKey });
    const whole = vanity.combine({ privateKey: owner.privateKey, partialKey: partial.partialKey });
    assert.deepEqual([whole.address, whole.nonce], [partial.address, 300]);
    assertCreated(whole);
    assert.deepEqual(vanity.derive({ kind: "create", privateKey: whole.privateKey, nonce: 300 }), whole);
  });

  test(`${backend}: several salts differ, and each prefix gets its own`, async () => {
    const many = await vanity.searchMany({ ...CREATE2, prefix: "0x", count: 70 });
    assert.equal(new Set(many.map(({ salt }) => salt)).size, 70);
    for (const { address, salt } of many) assert.equal(address, saltedAddress(CREATE2, salt));
    const each = await vanity.searchAll({ ...CREATE3, prefix: ["0x?00", "0xabc", "0x1"] });
    for (const [at, shape] of [/^0x.00/, /^0xabc/i, /^0x1/].entries()) assert.match(each[at].address, shape);
  });

  test(`${backend}: each best beats the last, and the work bears out the final one`, async () => {
    for (const [pattern, score, check] of [
      [{ kind: "ethereum" }, "leadingZeros", (key) => assertGenuine(key, "ethereum")],
      [{ kind: "create" }, "zeroBytes", assertCreated],
      [CREATE2, "zeroBytes", ({ address, salt }) => assert.equal(address, saltedAddress(CREATE2, salt))],
      [{ ...CREATE3, suffix: "7" }, "leadingZeros", ({ address }) => assert.match(address, /7$/)],
    ]) {
      let tested = 0;
      const bests = [];
      const hooks = { onResult: (key) => bests.push(key), onProgress: ({ operations }) => (tested = operations) };
      const best = await vanity.best({ ...pattern, score, seconds: 0.4, ...hooks });
      assert.deepEqual(best, bests.at(-1));
      assert.ok(best.seconds > 0 && tested > 0);
      for (const [at, key] of bests.entries()) {
        assert.equal(key.score, SCORES[score](key.address));
        assert.ok(at === 0 || key.score > bests[at - 1].score);
        check(key);
      }
      // Of the keys that were tested, 20 or more would be expected to beat a best that is too low.
      const chance = score === "zeroBytes" ? 256 ** -(best.score + 1) : 16 ** -(best.score + 1);
      assert.ok((tested / (pattern.suffix ? 16 : 1)) * chance < 20);
      if (best.privateKey) assertUnrelated(bests);
    }
    assert.equal(await vanity.best({ ...CREATE2, prefix: "0x123456789abcdef", score: "zeroBytes", seconds: 0 }), null);
  });
}

const { vanity } = engines.cpu;

test("a CREATE3 salt comes with a warning, unless CreateX binds it to a sender", async () => {
  const bound = { kind: "create3", factory: "createx" };
  for (const [pattern, isOpen] of [
    [CREATE3, true],
    [{ ...bound, chainId: 1 }, true],
    [{ ...bound, sender: SENDER }, false],
    [CREATE2, false],
  ]) {
    const { warning } = await vanity.search({ ...pattern, prefix: "0x0" });
    assert.equal(/whoever sees this salt/.test(warning), isOpen);
    assert.equal(vanity.estimate({ ...pattern, prefix: "0x0" }).warning, warning);
  }
});

test("bytes are read as people paste them", async () => {
  const bare = INIT_CODE.slice(2);
  for (const given of [
    { deployer: PROXY_FACTORY.toLowerCase().slice(2), initCode: ` ${bare.slice(0, 6)}\r\n${bare.slice(6)}\n` },
    { deployer: PROXY_FACTORY.toUpperCase(), initCode: hexToBytes(INIT_CODE), initCodeHash: CREATE2.initCodeHash },
  ]) {
    const { address, salt } = await vanity.search({ kind: "create2", ...given, prefix: "0" });
    assert.equal(address, saltedAddress(CREATE2, salt));
  }
});

test("terms that would give a useless salt are refused by name", async () => {
  const mistyped = PROXY_FACTORY.replace("cA", "ca");
  for (const [change, message, code = "invalid-input"] of [
    [{ deployer: mistyped }, /^deployer fails its EIP-55 checksum/],
    [{ deployer: PROXY_FACTORY.slice(0, -1) }, /^deployer has 39 hex digits/],
    [{ deployer: undefined }, /^deployer is missing/],
    [{ deployer: "" }, /^deployer is empty/],
    [{ deployer: CREATEX }, /^deployer is CreateX/],
    [{ factory: "createx" }, /^deployer is not the address of factory/],
    [{ initCodeHash: undefined }, /^initCodeHash is missing/],
    [{ initCodeHash: INIT_CODE }, /^initCodeHash has 20 hex digits/],
    [{ initCode: "0x00" }, /^initCodeHash is not the hash of initCode/],
    [{ initCode: "0x600" }, /^initCode has an odd number of hex digits/],
    [{ initCode: "0x60__$53aea86b$__" }, /^initCode has a placeholder for a library/],
    [{ initCode: "00".repeat(2 ** 20 + 1) }, /^initCode has more than 1 MiB/, "limit"],
    [{ saltPrefix: "0x123" }, /^saltPrefix has an odd number/],
    [{ saltPrefix: mistyped }, /^saltPrefix fails its EIP-55/],
    [{ saltPrefix: "00".repeat(29) }, /^saltPrefix has 29 bytes/, "limit"],
    [{ saltPrefix: "00".repeat(28), prefix: "0x00000000" }, /^saltPrefix leaves 2\^32 salts/, "limit"],
    [{ sender: SENDER }, /^sender is for the factory createx/],
    [{ nonce: 1 }, /^nonce is for the kind create\./],
    [{ kind: "create3" }, /^initCodeHash is for the kind create2/],
    [{ kind: undefined }, /^deployer is for the kinds create2 and create3/],
    [{ prefix: undefined }, /^prefix is missing/],
    [{ publicKey: vanity.createKey().publicKey }, /^publicKey is not for create2/],
    [{ ...GUARDED, deployer: undefined, saltPrefix: SENDER }, /^saltPrefix clashes .* as sender and chainId/],
    [{ ...GUARDED, deployer: undefined, sender: SENDER, saltPrefix: `${OWN}01` }, /^saltPrefix clashes/],
    [{ ...GUARDED, deployer: undefined, sender: NOBODY }, /^sender is the zero address/],
    [{ ...GUARDED, deployer: undefined, chainId: 0 }, /^chainId is out of range/],
  ]) {
    await assertFails(() => vanity.search({ ...CREATE2, prefix: "0x0", ...change }), code, message);
  }
  const contest = { kind: "ethereum", score: "zeroBytes", seconds: 1 };
  for (const [change, message] of [
    [{ kind: "p2pkh" }, /^kind has no score/],
    [{ score: "zeros" }, /^score must be one of/],
    [{ seconds: undefined }, /^seconds is missing/],
    [{ publicKey: vanity.createKey().publicKey }, /^publicKey gives one result/],
  ]) {
    await assertFails(() => vanity.best({ ...contest, ...change }), "invalid-input", message);
  }
});

test("a GPU that gets any step of a salt wrong fails the self-test", async () => {
  for (const [right, wrong] of [
    ["vec3u(0u, 32u, 64u)", "vec3u(0u, 32u, 65u)"],
    ["zero_bytes(d[4]) >> 4u", "0u"],
  ]) {
    const gpu = await watchedGpu((device) => {
      const compile = device.createShaderModule.bind(device);
      device.createShaderModule = ({ code }) => compile({ code: code.replace(right, wrong) });
    });
    const { vanity } = await openEngine({ gpu });
    await assertFails(() => vanity.search({ ...CREATE2, prefix: "0x0" }), "self-test", /wrong addresses/);
  }
});
