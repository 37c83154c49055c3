// Published CSIDH-512 answers, in hex.

/** From the test vectors of Cloudflare's CIRCL (dh/csidh, BSD-3-Clause). */
export const circl = {
  exchanges: [
    {
      privateKey: "c4d4dccbfedd1b103c123ff2ed11345dfced1514decbc40cdee12e450fdb35fdb5b33ffb2d",
      publicKey:
        "2fd62ea1798c0839387d17587a22dcbb89c5797531bb38eff0cd505575c91c440a70e88aa4e67ad267460e40235076dec6ea6f7b60b59aed2a199cc1eb12123c",
      peer: "895ee9f9e96aebf244c20171133aa0c2601b89f98b9c1f2eff7a44bbfc646a4ff5468775dde42d75803d5298eb5b6d27212d49bf59238c0ddea0eeae8bded937",
      shared:
        "870ad67d9875cd535a8b4b5776c2eb59acaa872a5775231f75cef212449e40752ac557d12d556edcac68b1ee94a2a5ba6dce4f6bcb6e91c311d5759c83568e29",
    },
    {
      privateKey: "0c323ecd4fbbbbd12ccd5eb41d5c1f420ebf330e1521fc21c104cf0db0f0cb0dd5d10225fe",
      publicKey:
        "c017b2703feb1f429d7e101d34b52652a4dea6499c4731d494e1841c1d4333e8c3c6f986ea8e5a62b7943b61025fc273bce2e1c0430a69b78ec35141065de84e",
      peer: "9f189b6f09ec6ef686de1abc438e9708ceaac64cf01e9695c55e1997c5c13992f4e1c35e5c809af2d9be6ffad36e8966a94190f84962fd6e7f5fe9bbd7aee41f",
      shared:
        "755e8a3e344b0ef2accd8855ac292cdf1dd3d0f9e7403464f85a0784351f0317caae5455d4f8c2a1666adb364e9dc4aff578f02a4bb3da031a5e5e1e30f5dd30",
    },
    {
      privateKey: "3db1b323d054ec052201d02ff20103b250ceeeb243f40e5e24bf122ebfe30551e55ed0b1eb",
      publicKey:
        "758baaa1d991fce063ff29b4192dba6c8d9b6620ef858fefe2e5218c1902dc0d84c81877f0eba7ba3346dc6a67c292e2f3ee0567b5ad4a285fab92bd43441305",
      peer: "41d8d0a352cbdeb2ea16733e83b6a6e222abfc2afafd76451ee4231c47d527a58956b69abcccdc582706d4aababbedf26c242c7c1192f43f5d465feb77d72f63",
      shared:
        "b95b8b83f4fb3de618306608c5da7e774822f6e4e2f1e93eee0906f5a714c5d58d467cb9e5af617d0b9894dd5008f34fde855ac418b5460bc0109941b7f8151a",
    },
  ],
  ordinary: [
    "c87e64c7535b3f6c0633c62c7f3e05eec88179d34cf0eac136d5c0e3bacb5bd509f9028bf188099489166b34e118f012f580562bf2b8f08701ef4245769dc460",
    "b67e64c7535b3f6c0633c62c7f3e05eec88179d3bcf0eac136d5c0e3bacb5bd509f9028bf188099489166b34e118f012f580562bf2b8f08701ef4245769dc460",
    "b67e64c7535b3f6c0633c62c7f3e05eec88179d34cf0eac136d5c0e3bacb5bd509f9028bf18809949f166b34e118f012f580562bf2b8f08701ef4245769dc460",
  ],
};

/** The first of those exchanges in plain numbers. */
export const plain = {
  exponents:
    "-4 4 -3 4 -3 -4 -4 -5 -1 -2 -3 -3 1 -5 1 0 3 -4 1 2 3 -1 -1 2 -2 -3 1 1 3 4 5 -3 -1 -4 -2 -3 1 5 1 4 -3 -2 -4 -5 -4 4 0 -4 -3 -2 -2 1 2 -2 4 5 0 -1 -3 -5 3 5 -1 -3 -5 5 -5 3 3 -1 -1 -5 2 -3"
      .split(" ")
      .map(Number),
  peer: 0xfa89904b0845a122230a0dcd44a0b8b5cc1572f983281a418b9071daf839e9c6018cda074fec4145da02584086cffac660b7598ff3f9a0673cc1078e6d1729fn,
  shared:
    0x5d3251c0b3ffa6cc3394bdcc5da08bd8e36f2f3fab12881a062998844018486d3bf604ca191f083d200fb8edc244e39a9867667c1d379412585dca7d9e5ee98dn,
};

/** From the sample keys of the reference implementation (public domain), which writes its secrets big-endian. */
export const reference = {
  privateKey: "1c5002c3eb1efcd3d4b40dd4fd111535f3b5fd334b2d15b2dc3315b43f10c13f0dfeb0f1f0",
  peer: "d6406b2bef1475789e26e74e1456d8a77b7fe315416018519fc441db8742ff2ddc5b8ddbcd696993e1521c7bfcf53f9274fc28b9f7c1d451fb8302332b22b964",
  sharedBigEndian:
    "42ed0481d065a7bd5aede8fa07cbc64ca35a8c4a6a2490ef2c1fa423355028ba2ea502956b3f110a7b5a6c56d1dc10836a698365906de7d3f0d5247bddddcd61",
};

/** A after one isogeny from A = 0. */
export const singleSteps = [
  {
    prime: 3,
    exponent: 1,
    curve:
      0x53baa451f759835a01933c76bc58c0c203a9b6b02f7f086b30c3469a8452750aaeca8a4f7c26bff43876f4510f405f4d2a006635d89a42d327d9a2e8c00bf340n,
  },
  {
    prime: 3,
    exponent: -1,
    curve:
      0x11f9ea3d7cb60665faf7745aa1e58b88b083518abe4983d72a38b62c0ed054c2f8e03c75ebcc951318f03c7b0fcaefd89871b5be7f126561f3a8161c73bad53bn,
  },
  {
    prime: 5,
    exponent: 1,
    curve:
      0x21fdb5144cc8d6b4ed66398988d6fe401e44e9dcd38c2c492554e6f9f94675306536c62410ef5f3e4bc208d5c71c71603b7f89d9e1f3ebcb2736f3442502d113n,
  },
  {
    prime: 587,
    exponent: 1,
    curve:
      0x23446fd4eba3c070a331aa78f8556e69cacd83784719ee5d9ab1c12b89447119b63bdd799ea7ec0643a4a2cfc7e220059a44e48b6beb5b2c8419137ba4a8a463n,
  },
];
