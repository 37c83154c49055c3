// Makes a released module smaller.
import { readFileSync, writeFileSync } from "node:fs";
import { run } from "./shell.js";
import { wasmOpt } from "./tools.js";

const [IMPORT_SECTION, CODE_SECTION] = [2, 10];
/** Functions are compared by their runs of this many bytes. A run that more than `COMMON` of them have tells nothing. */
const RUN = 7;
const COMMON = 100;
/** The weight that the functions so far keep when another is placed. */
const MEMORY = 0.99;

/**
 * Reads a module, from the start of the section with this id.
 * @param {Buffer} module
 * @param {number} id
 */
function readerAt(module, id) {
  let at = 8;
  const number = () => {
    const byte = module[at++];
    return byte < 128 ? byte : byte - 128 + 128 * number();
  };
  const bytes = () => {
    const length = number();
    at += length;
    return module.toString("latin1", at - length, at);
  };
  while (module[at++] !== id) bytes();
  return { number, bytes, position: () => at };
}

/** @param {Buffer} module */
function functionBodies(module) {
  const { number, bytes } = readerAt(module, CODE_SECTION);
  number();
  return Array.from({ length: number() }, bytes);
}

/**
 * The place of each body, when each is followed by the one that is most like the last few.
 * @param {string[]} bodies
 */
function places(bodies) {
  const runs = bodies.map((body) => new Set(Array.from(body.slice(RUN - 1), (_, at) => body.slice(at, at + RUN))));
  const holders = new Map();
  for (const [index, own] of runs.entries()) {
    for (const text of own) (holders.get(text) ?? holders.set(text, []).get(text)).push(index);
  }
  const [likeness, result] = [new Float64Array(bodies.length), []];
  for (let place = 0, next = 0; place < bodies.length; place++) {
    [result[next], likeness[next]] = [place, Number.NEGATIVE_INFINITY];
    for (const others of [...runs[next]].map((text) => holders.get(text)).filter(({ length }) => length < COMMON)) {
      for (const other of others) likeness[other] += 1 / others.length / Math.sqrt(runs[other].size);
    }
    for (let index = 0; index < bodies.length; index++) likeness[index] *= MEMORY;
    next = likeness.indexOf(Math.max(...likeness));
  }
  return result;
}

/** @type {(value: number) => number[]} */
const encoded = (value) => (value < 128 ? [value] : [128 + (value % 128), ...encoded(value >> 7)]);
/** @type {(bytes: Iterable<number>) => number[]} */
const sized = (bytes) => [...encoded([...bytes].length), ...bytes];

/**
 * Puts similar functions next to each other, since gzip finds repeats only within 32 kB. It saves about 3%. Each function
 * is named after its place, for wasm-opt to sort by.
 * @param {string} file
 */
function nameByPlace(file) {
  const module = readFileSync(file);
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(module)).filter(({ kind }) => kind === "function");
  const name = (place, index) => [...encoded(imported.length + index), ...sized(Buffer.from(`f${1e6 + place}`))];
  const names = places(functionBodies(module)).map(name);
  const section = [...sized(Buffer.from("name")), 1, ...sized([...encoded(names.length), ...names.flat()])];
  writeFileSync(file, Buffer.concat([module, Buffer.from([0, ...sized(section)])]));
}

/**
 * @param {string} file
 * @param {boolean} isTight Whether to spend a second round on it, which saves 2 kB. The module's lowest kilobyte is the
 *   far end of its stack, so that round may take it for unused.
 */
export function optimise(file, isTight) {
  const [program, ...first] = wasmOpt();
  const features = ["--enable-bulk-memory", "--enable-nontrapping-float-to-int", "--enable-simd"];
  const pass = (...args) => run(program, [...first, file, "--output", file, ...features, ...args]);
  pass("-Os", "--skip-pass=inlining-optimizing", "--reorder-functions-by-name");
  nameByPlace(file);
  const again = isTight ? ["--low-memory-unused", "-Os", "--skip-pass=inlining-optimizing"] : [];
  pass("--reorder-functions-by-name", "--strip-debug", "--strip-producers", ...again);
}

/**
 * Gives the imports short names, in the module and in its bindings, which it returns.
 * @param {string} file
 * @param {string} bindings
 */
export function shortenImports(file, bindings) {
  const pattern = /__wb\w+_[0-9a-f]{16}\b/g;
  const names = [...new Set(bindings.match(pattern))];
  const short = (name) => `$${names.indexOf(name).toString(36)}`;
  const module = readFileSync(file);
  const reader = readerAt(module, IMPORT_SECTION);
  const start = reader.position();
  const counted = (name) => String.fromCharCode(...encoded(name.length)) + name;
  const imports = names.reduce(
    (text, name) => text.replaceAll(counted(name), () => counted(short(name))),
    reader.bytes(),
  );
  const section = Buffer.from(sized(Buffer.from(imports, "latin1")));
  writeFileSync(file, Buffer.concat([module.subarray(0, start), section, module.subarray(reader.position())]));
  return bindings.replace(pattern, short);
}
