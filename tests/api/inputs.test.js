// Keys, ranges and lists as people type them and spreadsheets save them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { expectedKey } from "../support/addresses.js";
import { assertFails, openEngine } from "../support/engine.js";

const { kangaroo, vanity, lists } = await openEngine({ backend: "cpu" });
const publicKeyOf = (key, compressed = true) => secp256k1.Point.BASE.multiply(key).toHex(compressed);
const [A, B] = [0x3d94cd64n, 0xb862a62en].map((key) => publicKeyOf(key));
const SECRET = "3d94cd64".padStart(64, "0");
const first = { start: 0x20000000n, end: 0x3fffffffn, publicKeys: [A], labels: [""] };
const second = { start: 0x80000000n, end: 0xffffffffn, publicKeys: [B], labels: [""] };

function assertReads(read, expected, texts) {
  for (const text of texts) assert.deepEqual(read(text), expected, text);
}

async function assertRefuses(read, cases) {
  for (const [text, message] of cases) await assertFails(() => read(text), "invalid-input", message);
}

const job = (text, options) => kangaroo.parseJob(text, options);
const numbers = (text, options) => lists.numbers(text, options).values;
const rows = (text) => lists.rows(text).values;
const prefixes = (text) => lists.words(text, { column: "prefix" }).values;

test("a range reads the same in any usual form", () => {
  const links = [":", "-", "..", "...", " - ", " to ", ",", " ", "\t"];
  assertReads(job, first, [
    ...links.map((link) => `20000000${link}3fffffff\n${A}`),
    ...["2^29\n2^30-1", "2^29 .. 2^30 - 1", "2**29-2**30-1", "[0x20000000, 0x3fffffff]"].map(
      (range) => `${range}\n${A}`,
    ),
    `start: 20000000\nEnd = 3FFFFFFF\n${A}`,
    `20000000 start of the range\n3fffffff # and its end\n${A}`,
    `Range: 2000_0000:3fff_ffff\n${A}`,
    `${A} 20000000:3fffffff`,
  ]);
  const range = { start: first.start, end: first.end, stride: 1n, count: 1n << 29n };
  assert.deepEqual(kangaroo.range({ start: "2^29", end: "2^30-1" }), range);
  assert.deepEqual(kangaroo.parseRange("20000000..3fffffff"), range);
});

test("nothing on a bound's line is dropped", () =>
  assertRefuses(job, [
    [`2000 0000\n3fff ffff\n${A}`, /^text line 1 .*one number/],
    [`1000 2000\n3000 4000\n${A}`, /^text line 1 .*one number/],
    [`20,000,000\n3f,fff,fff\n${A}`, /^text line 1 has 3 numbers/],
    [`20000000\n3fff ffff\n${A}`, /^text line 2 has 2 numbers/],
    [`20000000 3fffffff\n80000000 ffffffff\n${A}`, /^text line 1 has a range that no public key follows/],
    [`20000000 until 3fffffff\n80000000 until ffffffff\n${A}`, /^text line 1 has a number in the label/],
    [`20000000\n3fffffgf\n${A}`, /^text line 2 is not a number/],
    [`536870912 (decimal)\n1073741823\n${A}`, /^text line 1 is marked as decimal/],
    [`2.00E+07\n3fffffff\n${A}`, /^text line 1 .*spreadsheet has rounded/],
    [`2^29\n2^30-10\n${A}`, /^text line 2 /],
    [`${A}\n20000000\n3fffffff`, /^text line 3 has a range that no public key follows/],
    [`${A},20000000,3fffffgf`, /^text line 1 is not a number/],
    [`${A},30,20000000,3fffffff`, /^text line 1 has numbers beside its key/],
    [`${A},20000000,3fffffff\n${B}`, /^text line 2 has a key with no range/],
    [`1\nff\n${A},20000000,3fffffff`, /^text line 3 has a range of its own/],
    [`key,start,end\n${A},20,000,000,3fffffff`, /^text line 2 has more cells/],
    [`key,start,end\n${A},20000000,`, /^text line 2 has only one end/],
    [`${A}\nnot a key\n${B}`, /^text line 2 /],
  ]));

test("several jobs come one after another, and parseJob refuses them", async () => {
  const texts = [
    `${A},20000000,3fffffff\n${B},80000000,ffffffff`,
    `#30 ( solved )\n20000000\n3FFFFFFF\n${A}\n\n#32\n80000000\nFFFFFFFF\n${B}`,
    `Puzzle 30\n20000000:3fffffff\n${A}\nPuzzle 32\n80000000:ffffffff\n${B}`,
    `End,Public key,Start\n3fffffff,${A},20000000\nffffffff,${B},80000000`,
    `sep=;\r\nMy puzzles;;\r\n;;\r\npubkey;range_start;range_end\r\n${A};20000000;3fffffff\r\n"${B}";"8000 0000";ffffffff`,
    `bits\tpubkey\n30\t${A}\n32\t${B}`,
    `key;Start (dec);End (dec)\n${A};536,870,912;1073741823\n${B};2147483648;4294967295`,
    `| key | range |\n| --- | --- |\n| ${A} | 2^29..2^30-1 |\n| ${B} | 2^31..2^32-1 |`,
    `Schlüssel;Von;Bis\n${A};20000000;3fffffff\n${B};80000000;ffffffff`,
  ];
  assertReads((text) => kangaroo.parseJobs(text), [first, second], texts);
  await assertRefuses(job, [[texts[0], /^text holds 2 jobs.*parseJobs/]]);
  assert.deepEqual(kangaroo.parseJobs(`${texts[0]}\n${B},20000000,3fffffff`)[0].publicKeys, [A, B]);
});

test("numbered rows are keys, and labels stay as they are", () => {
  const keys = { publicKeys: [A, B], labels: ["", ""] };
  assertReads(job, keys, [`1 ${A}\n2 ${B}`, `1. ${A}\n2) ${B}`, `,key\n0,${A}\n1,${B}`, `Public keys\n${A}\n${B}`]);
  for (const label of [
    "30",
    "2024-01-05",
    "a b",
    "one, two; three",
    '5" disk',
    "no. #7",
    "Ann's",
    "12 34",
    "open it",
  ]) {
    assert.deepEqual(job(`${A} ${label}\n${B}`).labels, [label, ""]);
  }
  assert.deepEqual(job(`${A},"open\n${B},b`).labels, ["open", "b"]);
  assert.deepEqual(job(`key,label\n${A},"two\nlines, ""quoted"""\n${B},#2`).labels, ['two\nlines, "quoted"', "#2"]);
});

test("bounds stay hex unless decimal is asked for, and details tell what was understood", async () => {
  const text = `My job\n536870912\n1073741823\n\n${A}`;
  assert.deepEqual(job(text, { decimal: true }), first);
  const details = { lines: [5], notes: ["Line 1 is skipped as a title."], digitsOnly: true };
  assert.deepEqual(job(text, { details: true }), { ...first, start: 0x536870912n, end: 0x1073741823n, ...details });
  assert.equal(job(`20000000\n3fffffff\n${A}`, { details: true }).digitsOnly, false);
  assert.equal(kangaroo.range({ start: "536870912", end: "0x3fffffff", decimal: true }).count, 1n << 29n);
  await assertRefuses((text) => job(text, { decimal: true }), [[`200\n3ff\n${A}`, /^text line 2 has hex digits/]]);
});

test("a file that is not UTF-8 gives its keys, and a note", () => {
  const { publicKeys, notes } = job(new TextDecoder().decode(Buffer.from(`${A} J\xfcrgen\x92s`, "latin1")));
  assert.deepEqual(publicKeys, [A]);
  assert.match(notes.join(), /not UTF-8/);
});

test("the page's results read back, without their private keys", () => {
  const labels = ["=1+1", '30 say "hi", #2'];
  const keys = { publicKeys: [A, B], labels };
  assertReads(job, keys, [
    `${A} ${SECRET} ${labels[0]}\n${B} not-found ${labels[1]}\n`,
    `"publicKey","label","status","privateKey","confidence"\r\n"0x${A}","'=1+1","found","0x${SECRET}",""\r\n` +
      `"0x${B}","30 say ""hi"", #2","not-found","","0.999999"\r\n`,
  ]);
  const records = [A, B].map((publicKey, at) => ({ publicKey, label: labels[at], privateKey: SECRET }));
  const file = { format: "fieldhop-kangaroo-results", version: 1, start: "10", end: "70", stride: "10", keys: records };
  assert.deepEqual(job(JSON.stringify(file, null, 2)), { start: 16n, end: 112n, stride: 16n, ...keys });
  assertReads(job, { publicKeys: [A], labels: ["mine"] }, [`${A},${SECRET},mine`, `${SECRET} ${A} mine`]);
});

test("what may be a secret is refused as what it looks like, and never repeated", async () => {
  const [high, low, address] = ["e7".repeat(32), "5a".repeat(32), `0x${"7e".repeat(20)}`];
  const wif = expectedKey("p2pkh", low).wif;
  for (const [call, message] of [
    ...[[high, low], [low, high], [low], [low, high, high], [A, low], [wif], ["My keys", wif]].map((lines) => {
      return [() => job(lines.join("\n")), /looks like a private key/];
    }),
    [() => job(`${address}\n0x${"5a".repeat(20)}`), /looks like an Ethereum address/],
    [() => job(`0x${"5a".repeat(20)}\n${address}`), /looks like an Ethereum address/],
    [() => job(`{"keys": "${low}`), /JSON/],
    [() => kangaroo.range({ start: high, end: low }), /^start is above end/],
    [() => kangaroo.range({ template: `${wif.slice(0, 49)}?` }), /^template has 50 characters/],
    [() => numbers(low), /not a whole number/],
  ]) {
    await assert.rejects(
      async () => call(),
      (error) => {
        assert.match(error.message, message);
        assert.doesNotMatch(error.message, new RegExp(`e7e7|5a5a|7e7e|${wif.slice(1, 6)}`));
        return true;
      },
    );
  }
});

test("a public key may lack its zero or its 04, or be a script", async () => {
  const long = publicKeyOf(0x3d94cd64n, false);
  for (const publicKey of [A.slice(1), long.slice(1), long.slice(2), `0x${long.slice(2)}`, `41${long}ac`, `21${A}AC`]) {
    assert.deepEqual(job(publicKey).publicKeys, [A]);
    assert.equal((await kangaroo.solve({ publicKey, template: "3d94cd??" })).key, 0x3d94cd64n);
    const { partialKey, address } = await vanity.search({ prefix: "0xa", publicKey });
    assert.equal(vanity.combine({ privateKey: SECRET, partialKey }).address, address);
  }
});

test("a number keeps its thousands where the file shows them", async () => {
  const texts = ['"7,654,321",5', "7,654,321;5", "7,654,321\t5", "7,654,321\n5", "7,654,321 5", "7 654 321;5"];
  assertReads(numbers, [7654321n, 5n], [...texts, "7\u202f654\u202f321, 5", "7'654'321\n5", "7_654_321 5"]);
  assertReads(numbers, [7n, 654n, 321n], ["7, 654, 321", "[7,654,321]", "a,b,c\n7,654,321"]);
  await assertRefuses(numbers, [
    ["7,654,321", /^text line 1 .*thousands separator/],
    ["100,200\n300,400", /thousands separator/],
    ["1,2,1,000", /thousands separator/],
    ["1;2,5;3", /^text line 1, element 1, is a fraction/],
    ['1,"2,5"', /is a fraction/],
    ["1;2,500", /may be a fraction/],
    ...["1.5", "1e9", "ff", "0x", "#N/A"].map((word) => [`7\n${word}`, /^text line 2, element 1, is not a whole/]),
  ]);
});

test("an empty cell is refused by its place, and a header can be skipped", async () => {
  await assertRefuses(numbers, [
    ["4,,6", /^text line 1 has an empty cell in column 2/],
    ["[4, , 6]", /empty cell in column 2/],
    ["1;2;3\n4;5;", /^text line 2 has an empty cell in column 3/],
    ['1\n""\n3', /^text line 2 has an empty cell/],
    [",0,1\n0,4,5\n1,6,7", /^text line 1 has an empty cell in column 1.*header/],
  ]);
  assert.deepEqual(lists.numbers("0\n4\n5"), {
    values: [0n, 4n, 5n],
    lines: [1, 2, 3],
    notes: [],
    mayHaveHeader: true,
  });
  assertReads((text) => numbers(text, { header: true }), [4n, 5n], ["0\n4\n5", ",0\n0,4\n1,5", "value\n4\n5"]);
  assertReads(rows, [[4n, 5n], [6n]], ["Table 1 of mine\nx,y\n4,5\n6,", ",a,b\n0,4,5\n1,6,", "4 5\n\n6"]);
});

test("brackets must match, and each innermost pair is a row", async () => {
  assertReads(
    rows,
    [
      [1n, 2n],
      [3n, 4n],
    ],
    ["{1,2},{3,4}", "[[1, 2], [3, 4]]", "[1,\n2]\n[3, 4]", "[\n\t(1, 2),\n\t(3, 4),\n]"],
  );
  assert.deepEqual(rows("[[], [-1]]"), [[], [-1n]]);
  assertReads(
    numbers,
    [1n, 255n, 3n],
    [
      ...["1\r\n0xFF\r\n3\r\n", '["1", "0xff", "3"]', "\ufeff(1n; 255n; 3n)", "“1” '255' 3,", "[1n, 255n, 3n,]"],
      ...[" '1' ;\t255 (3)", '[\n  "0x1",\n  255,\n  3n\n]', "1\t255;3", '"1, 255, 3"'],
    ],
  );
  await assertRefuses(rows, [
    ["[1,2],[3", /^text line 1 opens a bracket/],
    ["[1,2)\n", /^text line 1 has '\)'/],
    ["[0; 10]", /n copies/],
  ]);
});

test("a list of prefixes reads the same under a header, a title or numbers", () => {
  assertReads(
    prefixes,
    ["1Ann", "1Ben"],
    [
      ...[
        "```csv\nprefix,owner\n1Ann,a\n1Ben,b\n```",
        "1Ann, 1Ben",
        '["1Ann",\n "1Ben"] # two',
        "\ufeffPrefixes\r\n1Ann\r\n1Ben",
        "1 1Ann\n2 1Ben",
      ],
      ...["For the shop\n1Ann\n1Ben", "sep=;\nWanted\nowner;prefix\nAnn Lee;1Ann\nBen;1Ben"],
    ],
  );
  assert.deepEqual(prefixes("cat dog\nfox"), ["cat", "dog", "fox"]);
});

test("where the kind is named, a prefix needs no lead", async () => {
  for (const [kind, bare, whole] of [
    ["npub", "cat", "npub1cat"],
    ["ethereum", "1dEad", "0x1dEad"],
    ["p2tr", "3a", "bc1p3a"],
  ]) {
    assert.deepEqual(vanity.estimate({ kind, prefix: bare }), vanity.estimate({ prefix: whole }));
  }
  assert.match((await vanity.search({ kind: "npub", prefix: "c" })).address, /^npub1c/);
  await assertFails(() => vanity.estimate({ prefix: ["0xab", "cd"] }), "invalid-input", /must start with 0x/);
});

test("100,000 copies of a prefix count as one", async () => {
  const prefix = Array(100_000).fill("0xab");
  assert.equal(vanity.estimate({ prefix }).difficulty, 256);
  assert.match((await vanity.search({ prefix })).address, /^0xab/i);
});

test("an uncompressed WIF gives the address that it stands for", async () => {
  const key = expectedKey("p2pkh", SECRET, false);
  assert.deepEqual(vanity.derive({ kind: "p2pkh", privateKey: key.wif }), key);
  assert.deepEqual(
    vanity.derive({ kind: "p2pkh", privateKey: key.wif, compressed: true }),
    expectedKey("p2pkh", SECRET),
  );
  await assertFails(() => vanity.derive({ kind: "p2wpkh", privateKey: key.wif }), "invalid-input", /uncompressed WIF/);
});
