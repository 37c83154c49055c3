//! The chains that write their addresses as Bitcoin does.

#[derive(Debug, PartialEq, Eq)]
pub struct Network {
    pub name: &'static str,
    /// The first byte of a WIF.
    pub wif: u8,
    /// The first byte of a P2PKH and of a P2SH address.
    pub versions: [u8; 2],
    /// The letters that those two can start with, and the starts of P2WPKH and P2TR. A kind that it lacks has none.
    pub leads: [&'static str; 4],
}

/// Partial keys hold the places of these rows.
pub static NETWORKS: [Network; 4] = [
    Network { name: "bitcoin", wif: 0x80, versions: [0x00, 0x05], leads: ["1", "3", "bc1q", "bc1p"] },
    Network { name: "testnet", wif: 0xef, versions: [0x6f, 0xc4], leads: ["mn", "2", "tb1q", "tb1p"] },
    Network { name: "litecoin", wif: 0xb0, versions: [0x30, 0x32], leads: ["L", "M", "ltc1q", "ltc1p"] },
    // Without SegWit, anyone could spend from a nested P2WPKH address.
    Network { name: "dogecoin", wif: 0x9e, versions: [0x1e, 0x16], leads: ["D", "", "", ""] },
];

pub static BITCOIN: &Network = &NETWORKS[0];
