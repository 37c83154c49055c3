use std::cell::RefCell;

use fieldhop::engine::Engine;
use fieldhop::run::Control;
use fieldhop::tip5::neptune::{MastPaths, Pow, Vary};
use fieldhop::tip5::{self, Chain, Counters, Digest, DigestTarget, NonceHit, P, merkle, permutation};
use fieldhop::vector::{Evaluator, Messages, WordSink};
use futures_util::FutureExt;
use proptest::array::uniform;
use proptest::collection::vec;
use proptest::prelude::*;
use twenty_first::prelude::{BFieldElement, Digest as TheirDigest, MerkleTree, MerkleTreeInclusionProof, Tip5};

use crate::support::seeded;

/// Random elements, and ones whose value or Montgomery form has its limbs at their edges.
fn element() -> impl Strategy<Value = u64> + Clone {
    let limb = prop::sample::select(vec![0u64, 1, 0x7fff, 0x8000, 0xffff]);
    let edges = uniform::<_, 4>(limb).prop_map(|limbs| limbs.iter().fold(0, |word, limb| word << 16 | limb) % P);
    prop_oneof![0..P, edges.clone(), edges.prop_map(|word| BFieldElement::from_raw_u64(word).value())]
}

fn digest() -> impl Strategy<Value = Digest> + Clone {
    uniform(element())
}

fn their(digest: &Digest) -> TheirDigest {
    TheirDigest::new(digest.map(BFieldElement::new))
}

fn their_hash(message: &[u64]) -> TheirDigest {
    Tip5::hash_varlen(&message.iter().map(|&element| BFieldElement::new(element)).collect::<Vec<_>>())
}

/// Runs a job on the `cpu` backend. Outside a browser it has no events to wait for.
fn run<T>(job: impl AsyncFnOnce(&Engine, &Control) -> fieldhop::error::Result<T>) -> T {
    job(&Engine::default(), &Control::default()).now_or_never().expect("the job never waits").unwrap()
}

/// Runs a job that writes `count` digests.
fn digests_of<T>(
    count: usize,
    job: impl AsyncFnOnce(&Evaluator, WordSink) -> fieldhop::error::Result<T>,
) -> (T, Vec<Digest>) {
    let digests = RefCell::new(vec![[0; 5]; count]);
    let sink = |at: usize, part: &[u32]| {
        bytemuck::cast_slice_mut(&mut digests.borrow_mut())[at..][..part.len()].copy_from_slice(part)
    };
    (run(async |engine, control| job(&Evaluator::new(engine, control), &sink).await), digests.take())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_permutation_matches(states in vec(uniform::<_, 16>(element()), 20)) {
        for mut state in states {
            let mut theirs = Tip5 { state: state.map(BFieldElement::new) };
            theirs.permutation();
            permutation::permute(&mut state);
            prop_assert_eq!(state, theirs.state.map(|element| element.value()));
        }
    }

    #[test]
    fn fixed_length_hashes_match(left in digest(), right in digest()) {
        let input: [u64; 10] = [left, right].concat().try_into().unwrap();
        prop_assert_eq!(their(&permutation::hash10(&input)).values(), Tip5::hash_10(&input.map(BFieldElement::new)));
        prop_assert_eq!(their(&permutation::hash_pair(&left, &right)), Tip5::hash_pair(their(&left), their(&right)));
    }

    #[test]
    fn batches_of_mixed_lengths_match(
        lengths in vec(prop_oneof![0..25usize, 318..323usize, 639..642usize], 0..6),
        pool in vec(element(), 50),
    ) {
        let borders: Vec<usize> = (0..=lengths.len()).map(|count| lengths[..count].iter().sum()).collect();
        let elements: Vec<u64> = pool.iter().cycle().take(borders[lengths.len()]).copied().collect();
        let hash = async |evaluator: &Evaluator<'_>, sink: WordSink<'_>| {
            tip5::hash_varlen(evaluator, &elements, &Messages::of(&lengths), sink).await
        };
        let ((), digests) = digests_of(lengths.len(), hash);
        for (digest, at) in digests.iter().zip(borders.windows(2)) {
            prop_assert_eq!(their(digest), their_hash(&elements[at[0]..at[1]]));
            prop_assert_eq!(*digest, permutation::hash_varlen(&elements[at[0]..at[1]]));
        }
    }

    #[test]
    fn trees_match_and_their_proofs_are_accepted(height in 0..=9u32, seed in digest(), picks in vec(0..512u64, 1..7)) {
        let leaves: Vec<Digest> = (0..1 << height).map(|index| permutation::hash_pair(&seed, &[index; 5])).collect();
        let (root, nodes) = digests_of(2 << height, async |evaluator, sink| {
            merkle::build(evaluator, &leaves.concat(), Some(sink)).await
        });
        let tree = MerkleTree::sequential_new(&leaves.iter().map(their).collect::<Vec<_>>()).unwrap();
        prop_assert_eq!(their(&root), tree.root());
        prop_assert!((1..nodes.len()).all(|node| tree.node(node) == Some(their(&nodes[node]))));

        let indices: Vec<u64> = picks.iter().map(|pick| pick % (1 << height)).collect();
        let structure = |indices: &[u64]| -> Vec<Digest> {
            merkle::structure_nodes(height, indices).iter().map(|&node| nodes[node as usize]).collect()
        };
        let proof = MerkleTreeInclusionProof {
            tree_height: height,
            indexed_leafs: indices.iter().map(|&index| (index as usize, their(&leaves[index as usize]))).collect(),
            authentication_structure: structure(&indices).iter().map(their).collect(),
        };
        prop_assert!(proof.clone().verify(tree.root()));
        let path: Vec<TheirDigest> = structure(&indices[..1]).iter().map(their).collect();
        prop_assert_eq!(&path, &proof.into_authentication_paths().unwrap()[0]);

        let mut claimed: Vec<(u64, Digest)> = indices.iter().map(|&index| (index, leaves[index as usize])).collect();
        prop_assert!(merkle::verify(&root, height, &claimed, &structure(&indices)));
        claimed[0].1[2] = (claimed[0].1[2] + 1) % P;
        prop_assert!(!merkle::verify(&root, height, &claimed, &structure(&indices)));
    }

    #[test]
    fn a_search_finds_the_lowest_nonce(message in vec(element(), 0..32), first in 0..P - 40) {
        let bound = P / 32;
        let hit = run(async |engine, control| {
            let chain = Chain::varlen(&message, &[], control).await?;
            tip5::search(engine, control, &chain, DigestTarget::FirstBelow(bound), Counters::new(first, Some(40))?, &|_| ()).await
        });
        let guesses = (first..first + 40).map(|nonce| (nonce, their_hash(&[&message[..], &[nonce]].concat())));
        let expected = guesses.into_iter().find(|(_, digest)| digest.values()[0].value() < bound);
        prop_assert_eq!(hit.map(|NonceHit { counter, digest }| (counter, their(&digest))), expected);
    }

    #[test]
    fn neptune_hits_follow_the_rule_and_the_order_of_digests(all in vec(digest(), 66), is_root: bool) {
        let vary = if is_root { Vary::Root } else { Vary::Nonce };
        let [path_a, path_b] = [2, 31].map(|from| all[from..][..29].try_into().unwrap());
        let mut pow = Pow { root: all[0], nonce: all[1], path_a, path_b };
        let paths = MastPaths { pow: [all[60], all[61], all[62]], header: [all[63], all[64]], kernel: [all[65]] };
        let chain = run(async |_, control| pow.chain(&paths, vary, control).await);
        prop_assert_eq!(chain.permutations(), if is_root { 10 } else { 39 });

        let hashes: Vec<TheirDigest> = (0..4).map(|counter| {
            *pow.counter(vary) = counter;
            let (pair, sibling) = (Tip5::hash_pair, |at: usize| their(&all[at]));
            let field = their_hash(&[&[pow.nonce][..], &pow.path_b, &pow.path_a, &[pow.root]].concat().concat());
            let header = pair(sibling(62), pair(pair(field, sibling(60)), sibling(61)));
            let kernel = pair(pair(Tip5::hash_varlen(&header.values()), sibling(63)), sibling(64));
            pair(Tip5::hash_varlen(&kernel.values()), sibling(65))
        }).collect();
        let target = DigestTarget::AtMost(hashes[3].values().map(|element| element.value()));
        let range = Counters::new(0, Some(4)).unwrap();
        let hit = run(async |engine, control| tip5::search(engine, control, &chain, target, range, &|_| ()).await);
        let expected = (0..).zip(hashes.clone()).find(|(_, hash)| *hash <= hashes[3]);
        prop_assert_eq!(hit.map(|NonceHit { counter, digest }| (counter, their(&digest))), expected);
    }
}
