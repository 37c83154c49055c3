// Cuts the pieces of a walk, which are work files, into what each collector gets. docs/work-files.md has the layout.
import { MOST_POINTS, type Outbox } from "./outbox.js";

const [BITS, COUNTS, HEADER] = [120, 124, 144];

/** Gives a function that posts the pieces of one walk. Every piece repeats the meetings so far, which are sent once. */
export function dealer(outbox: Outbox, shares: number): (piece: Uint8Array) => void {
  const earlier = outbox.run;
  let sentMeetings = 0;
  return (piece) => {
    const view = new DataView(piece.buffer, piece.byteOffset, piece.length);
    const position = 3 + (view.getUint8(BITS) >> 3);
    const [meetingBytes, pointBytes] = [2 * position, 7 + position];
    let at = HEADER;
    const section = (index: number, size: number) => {
      const from = at;
      at += size * view.getUint32(COUNTS + 4 * index, true);
      return piece.subarray(from, at);
    };
    section(0, 33);
    outbox.run = joined(earlier, section(1, 24));
    const meetings = cut(section(2, meetingBytes), meetingBytes);
    outbox.addMeetings(meetings.slice(sentMeetings));
    sentMeetings = meetings.length;
    section(3, position);
    for (const [share, points] of divide(section(4, pointBytes), pointBytes, shares).entries()) {
      for (const part of cut(points, MOST_POINTS - (MOST_POINTS % pointBytes))) outbox.addPoints(share, part);
    }
  };
}

/** A worker has one run, however often it begins anew: the sums of the steps and of the unfinished trails. */
function joined(...runs: Uint8Array[]): Uint8Array {
  const figures = runs.map((run) => new Float64Array(run.slice().buffer));
  const sum = (at: number) => figures.reduce((total, run) => total + (run[at] ?? 0), 0);
  return new Uint8Array(Float64Array.of(0, sum(1), sum(2)).buffer);
}

export function cut(bytes: Uint8Array, size: number): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}

/** A point's share follows from the low 32 bits of its fingerprint, as in the ledger. */
function divide(points: Uint8Array, size: number, shares: number): Uint8Array[] {
  if (shares === 1) return [points];
  const view = new DataView(points.buffer, points.byteOffset, points.length);
  const places = Array.from({ length: shares }, (): number[] => []);
  for (let at = 0; at < points.length; at += size) {
    places[Math.floor((view.getUint32(at, true) * shares) / 2 ** 32)]?.push(at);
  }
  return places.map((list) => {
    const part = new Uint8Array(list.length * size);
    for (const [index, at] of list.entries()) part.set(points.subarray(at, at + size), index * size);
    return part;
  });
}
