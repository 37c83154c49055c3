// What WebGPU itself allows for a transfer: plain copies through four mapped buffers that take turns.

const [MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST] = [1, 2, 4, 8];
const PIECE = 2 ** 23;

/**
 * The seconds of such a transfer of `bytes`, on a device of its own.
 * @param {import("./harness.js").Context} context
 * @param {Uint8Array} bytes
 * @param {"up" | "down"} direction
 */
export async function ringSeconds({ gpu, time }, bytes, direction) {
  /** @type {any} The page has no types for WebGPU. */
  const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" });
  const device = await adapter.requestDevice();
  const isUp = direction === "up";
  const make = (/** @type {number} */ usage) => device.createBuffer({ size: PIECE, usage });
  const store = make(COPY_SRC | COPY_DST);
  const ring = Array.from({ length: 4 }, () => make(isUp ? MAP_WRITE | COPY_SRC : MAP_READ | COPY_DST));
  /** @param {unknown[]} ends */
  const copy = (...ends) => {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(ends[0], 0, ends[1], 0, PIECE);
    device.queue.submit([encoder.finish()]);
  };
  const transfer = () =>
    Promise.all(
      ring.map(async (buffer, first) => {
        for (let at = first * PIECE; at < bytes.length; at += ring.length * PIECE) {
          if (!isUp) copy(store, buffer);
          await buffer.mapAsync(isUp ? MAP_WRITE : MAP_READ);
          const mapped = new Uint8Array(buffer.getMappedRange());
          if (isUp) mapped.set(bytes.subarray(at, at + PIECE));
          else bytes.set(mapped, at);
          buffer.unmap();
          if (isUp) copy(buffer, store);
        }
      }),
    ).then(() => device.queue.onSubmittedWorkDone());
  return time(transfer).finally(() => device.destroy());
}
