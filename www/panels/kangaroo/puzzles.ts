// Solved keys of the public Bitcoin puzzle transaction, as listed by github.com/oritwoen/boha.
// The private key of puzzle n has n bits.
export const PUZZLES = [
  { bits: 32, publicKey: "0209c58240e50e3ba3f833c82655e8725c037a2294e14cf5d73a5df8d56159de69" },
  { bits: 40, publicKey: "03a2efa402fd5268400c77c20e574ba86409ededee7c4020e4b9f0edbee53de0d4" },
  { bits: 50, publicKey: "03f46f41027bbf44fafd6b059091b900dad41e6845b2241dc3254c7cdd3c5a16c6" },
  { bits: 60, publicKey: "0348e843dc5b1bd246e6309b4924b81543d02b16c8083df973a89ce2c7eb89a10d" },
  { bits: 70, publicKey: "0290e6900a58d33393bc1097b5aed31f2e4e7cbd3e5466af958665bc0121248483" },
  { bits: 75, publicKey: "03726b574f193e374686d8e12bc6e4142adeb06770e0a2856f5e4ad89f66044755" },
];

/** A job file: a range that holds several puzzles, then their keys. */
export const EXAMPLE_JOB = `# Start, end, then one key a line
1
ffffffff
024e4f50a2a3eccdb368988ae37cd4b611697b26b29696e42e06d71368b4f3840f puzzle 26
03e9e661838a96a65331637e2a3e948dc0756e5009e7cb5c36664d9b72dd18c0a7 puzzle 28
030d282cf2ff536d2c42f105d0b8588821a915dc3f9a05bd98bb23af67a2e92a5b puzzle 30
0387dc70db1806cd9a9a76637412ec11dd998be666584849b3185f7f9313c8fd28 puzzle 31
`;

/** Puzzle 75, for examples that hide some digits of a known key. */
export const SOLVED = {
  publicKey: "03726b574f193e374686d8e12bc6e4142adeb06770e0a2856f5e4ad89f66044755",
  privateKey: "4c5ce114686a1336e07",
};

/** Puzzle 30, as a WIF that has lost three characters. */
export const SMUDGED = {
  publicKey: "030d282cf2ff536d2c42f105d0b8588821a915dc3f9a05bd98bb23af67a2e92a5b",
  template: "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M8???SC5MyERoW",
};
