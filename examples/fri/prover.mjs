// The prover of ../fri.mjs. After the upload, only roots and openings leave the GPU.

/** @typedef {import("fieldhop").Engine | import("fieldhop/worker").WorkerEngine} Engine */
/** @typedef {import("fieldhop").FieldVector} FieldVector */
/** @typedef {{ logRows: number, columns: number, queries: number }} Shape */

const BLOWUP = 4;
/** The trace is extended to this coset. */
const OFFSET = 7n;

/**
 * Packed Goldilocks elements that look random, one column after another.
 * @param {Shape} shape
 */
export function exampleTrace({ logRows, columns }) {
  const words = new Uint32Array(2 * columns * 2 ** logRows);
  for (let at = 0, state = 1; at < words.length; at++) {
    state = (Math.imul(state, 0x2c9277b5) + 1) | 0;
    words[at] = state === -1 ? 0 : state;
  }
  return new Uint8Array(words.buffer);
}

/**
 * @param {Engine} engine
 * @param {Uint8Array} trace
 * @param {Shape} shape
 */
export async function prove(engine, trace, { logRows, columns, queries }) {
  const { tip5 } = engine;
  const f = await engine.field("goldilocks");
  const cubic = await f.extension();
  const [rows, size] = [2 ** logRows, BLOWUP * 2 ** logRows];

  /** @type {FieldVector[]} */
  const vectors = [];
  /** Awaits a vector that is disposed of when the proof is done. @param {Promise<FieldVector>} call */
  async function own(call) {
    const vector = await call;
    vectors.push(vector);
    return vector;
  }

  // Fiat and Shamir's transcript is one digest.
  /** @type {bigint[]} */
  let state = [logRows, columns, queries].map(BigInt);
  /** @param {bigint[]} elements */
  async function absorb(elements) {
    state = (await tip5.hashVarlen([[...state, ...elements]])).flat();
  }
  /** @param {number} count */
  const draw = (count) => tip5.hashVarlen(Array.from({ length: count }, (_, at) => [...state, BigInt(at)]));

  /**
   * Puts the root over the rows of `matrix` in the transcript. What it gives opens some of those rows later.
   * @param {FieldVector} matrix
   * @param {number} width
   */
  async function commit(matrix, width) {
    const tree = await tip5.merkleTree(matrix, { columns: width });
    vectors.push(tree.nodes);
    await absorb(tree.root);
    const height = matrix.length / width;
    return async (/** @type {number[]} */ positions) => {
      const indices = positions.map((position) => position % height);
      const places = indices.flatMap((row) => Array.from({ length: width }, (_, column) => column * height + row));
      const [values, { authenticationStructure }] = await Promise.all([
        own(f.gather(matrix, places)).then((opened) => opened.toArray()),
        tip5.merkleProof(tree, indices),
      ]);
      return { root: tree.root, values, authenticationStructure };
    };
  }

  try {
    const coefficients = await own(f.ntt(await own(f.upload(trace)), { columns, inverse: true }));
    const openers = [await commit(await own(f.ntt(coefficients, { columns, size, offset: OFFSET })), columns)];

    // A sum of the columns with random weights from the extension, as one polynomial for each of its three coordinates.
    /** @type {FieldVector[]} */
    const sums = [];
    for (const [at, digest] of (await draw(columns)).entries()) {
      const column = await own(f.slice(coefficients, at * rows, (at + 1) * rows));
      for (const [coordinate, weight] of digest.slice(0, 3).entries()) {
        const sum = sums[coordinate];
        sums[coordinate] = await own(
          sum ? f.map("sum + weight * column", { sum, weight, column }) : f.mul(column, weight),
        );
        sum?.dispose();
      }
      column.dispose();
    }
    const coordinates = await own(f.ntt(await own(f.concat(sums)), { columns: 3, size, offset: OFFSET }));
    let codeword = await own(f.transpose(coordinates, 3));

    for (let length = size, offset = OFFSET; length > BLOWUP; length /= 2, offset = offset ** 2n % f.modulus) {
      // Three columns of this length are six of half of it, whose rows hold the two values that fold into one.
      openers.push(await commit(await own(f.transpose(codeword, length)), 6));
      codeword = await own(cubic.fold(codeword, { challenge: state.slice(0, 3), offset }));
    }
    const constant = await codeword.toArray({ end: 3 });
    await absorb(constant);

    const positions = (await draw(queries)).map(([first]) => Number(first % BigInt(size)));
    const openings = await Promise.all(openers.map((open) => open(positions)));
    return { logRows, columns, queries, constant, openings };
  } finally {
    for (const vector of vectors) vector.dispose();
  }
}
