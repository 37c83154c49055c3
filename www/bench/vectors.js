// Chains of resident calls, transfers, and a whole prover.
import { elementAt, power, randomElements, spots } from "./elements.js";
import { ringSeconds } from "./ring.js";

/** By the log of the rows, the first coordinate of the constant that twenty-first's prover ends with. */
const CONSTANTS = { 8: 17817493450670334407n, 20: 1278289280859533952n };

/** @param {boolean} isRight */
function check(isRight) {
  if (!isRight) throw new Error("The result is wrong.");
}

/**
 * @param {"upload" | "toBytes" | "toBytes (into)"} call
 * @returns {import("./harness.js").Benchmark}
 */
function transfer(call) {
  return {
    name: `vector.${call}`,
    unit: "B/s",
    async run(engine, context) {
      const { signal, software, time } = context;
      const field = await engine.field("stark252");
      const bytes = randomElements(field, software ? 2 ** 19 : 2 ** 24);
      let vector = await field.upload(bytes, { signal });
      let back = new Uint8Array(bytes.length);
      const seconds = await time(async () => {
        if (call !== "upload") back = await vector.toBytes({ signal, into: call === "toBytes" ? undefined : back });
        else {
          await vector.dispose();
          vector = await field.upload(bytes, { signal });
        }
      });
      if (call === "upload") back = await vector.toBytes({ signal });
      await vector.dispose();
      const [sent, received] = [new Int32Array(bytes.buffer), new Int32Array(back.buffer)];
      for (let at = 0; at < sent.length; at++) check(sent[at] === received[at]);
      const floor =
        context.gpu &&
        engine.info.backend === "webgpu" &&
        (await ringSeconds(context, back, call === "upload" ? "up" : "down"));
      const share = floor ? `, ${Math.round((100 * floor) / seconds)}% of a bare ring's rate` : "";
      return { value: bytes.length / seconds, detail: `${bytes.length / 2 ** 20} MiB${share}` };
    },
  };
}

/** @type {import("./harness.js").Benchmark[]} */
export const vectorBenchmarks = [
  {
    name: "vector.chain",
    unit: "s",
    async run(engine, { signal, software, time }) {
      const field = await engine.field("stark252");
      const bits = software ? 10 : 20;
      const x = await field.upload(randomElements(field, 2 ** bits));
      const last = 2 ** bits - 1;
      const expected = power(await elementAt(x, last), 101n, field.modulus);
      const value = await time(async () => {
        let product = await field.mul(x, x, { signal });
        for (let done = 1; done < 100; done++) {
          const before = product;
          product = await field.mul(product, x, { signal });
          before.dispose();
        }
        check((await elementAt(product, last)) === expected);
        product.dispose();
      }).finally(() => x.dispose());
      return { value, detail: `100 products of 2^${bits} resident Stark252 elements, and one read` };
    },
  },
  transfer("upload"),
  transfer("toBytes"),
  transfer("toBytes (into)"),
  {
    name: "vector.bigints",
    unit: "s",
    async run(engine, { signal, software, time }) {
      const field = await engine.field("stark252");
      const bits = software ? 14 : 20;
      const source = await field.upload(randomElements(field, 2 ** bits));
      const values = await source.toArray().finally(() => source.dispose());
      const value = await time(async () => {
        const x = await field.upload(values, { signal });
        const back = await x.toArray({ signal }).finally(() => x.dispose());
        check(spots(values.length).every((at) => back[at] === values[at]));
      });
      return { value, detail: `2^${bits} Stark252 elements, in and out` };
    },
  },
  {
    name: "vector.fri",
    unit: "s",
    async run(engine, { software, time }) {
      const { exampleTrace, prove } = await import("../../examples/fri/prover.mjs");
      const logRows = software ? 8 : 20;
      const shape = { logRows, columns: 16, queries: 64 };
      const trace = exampleTrace(shape);
      // The constant follows from every root before it.
      const value = await time(async () =>
        check((await prove(engine, trace, shape)).constant[0] === CONSTANTS[logRows]),
      );
      return { value, detail: `examples/fri.mjs on 2^${logRows} × 16 elements, upload included` };
    },
  },
];
