//! The kangaroo's production kernels, against `k256`.

use std::collections::BTreeSet;

use fieldhop::curve::secp256k1::words;
use fieldhop::field::limbs::Limbs;
use fieldhop::kangaroo::herd::{CpuHerd, Gait, GpuHerd, Herd, Shape, WalkKernel};
use fieldhop::kangaroo::outcome::Verdict;
use fieldhop::kangaroo::position::{LOST_LEVEL, Position, Report, Start};
use fieldhop::kangaroo::range::KeyRange;
use fieldhop::kangaroo::scatter::Scatter;
use fieldhop::kangaroo::solve::{Quarry, Terrain, self_test, solve};
use fieldhop::kangaroo::walk::Course;
use fieldhop::run::Control;
use k256::elliptic_curve::point::AffineCoordinates;
use k256::{ProjectivePoint, PublicKey, Scalar};
use num_bigint::BigUint;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{device, engine};

const SHAPE: Shape = Shape { threads: 256, walkers_per_thread: 3 };

fn herds() -> [ProjectivePoint; 2] {
    [ProjectivePoint::IDENTITY, ProjectivePoint::GENERATOR * Scalar::from(0xdead_beefu64).invert().unwrap()]
}

async fn course(bits: u32) -> Course {
    Course::new(bits, &herds(), &Control::default()).await.unwrap()
}

/// Random starts, of which the first few sit just beside a carry into the high words.
fn starts(bits: u32, course: &Course) -> Vec<Start> {
    let mut random = fastrand::Rng::with_seed(bits.into());
    let start = |walker: u32| {
        let position = match walker {
            0..16 if bits > 70 => Position::new(1, &((1i128 << 64) * (i128::from(walker) - 8) - 2).to_le_bytes()),
            _ => Position::random(walker as u16 % 2, 2f64.powi(bits as i32 - 1), course.size, &mut random),
        };
        Start { walker, position }
    };
    (0..SHAPE.size() as u32).map(start).collect()
}

fn assert_true_to_k256(report: &Report) {
    let key = herds()[usize::from(report.position.herd())];
    let x = words(&(key + ProjectivePoint::GENERATOR * report.position.distance()).to_affine().x());
    assert_eq!(report.fingerprint, x[4..6]);
    assert_eq!(report.level(), x[2].trailing_zeros());
}

#[wasm_bindgen_test]
async fn walkers_are_where_k256_says_in_both_layouts() {
    for (limbs, gait, bits) in
        [(Limbs::Float, Gait::SMALL, 40), (Limbs::Float, Gait::ROOMY, 76), (Limbs::Integer, Gait::SMALL, 160)]
    {
        let device = device(&engine(limbs)).await;
        let kernel = WalkKernel::get(&device, Some(limbs), gait).await.unwrap();
        let course = course(bits).await;
        let (mut herd, mut twin) =
            (GpuHerd::new(&device, &kernel.pipelines, &course, SHAPE), CpuHerd::new(&course, SHAPE.size()).unwrap());
        herd.start(&starts(bits, &course)).await.unwrap();
        twin.place(&starts(bits, &course));
        let (mut reports, mut expected) = (Vec::new(), Vec::new());
        for steps in [1, course.size as u32 + 1, 6] {
            reports.extend(herd.walk_now(steps, 5, 4096).await.unwrap());
            expected.extend(twin.reports(steps, 5, &Control::default()).await.unwrap());
        }
        assert!(reports.len() > 150);
        reports.iter().for_each(assert_true_to_k256);
        assert_eq!(BTreeSet::from_iter(reports), BTreeSet::from_iter(expected));
    }
}

async fn positions(herd: &impl Herd) -> Vec<Position> {
    let mut all = Vec::new();
    herd.positions(&mut |position| all.push(position)).await.unwrap();
    all
}

#[wasm_bindgen_test]
async fn a_herd_is_scattered_as_its_twin_is() {
    let device = device(&engine(Limbs::Float)).await;
    let (kernel, course) = (WalkKernel::get(&device, Some(Limbs::Float), Gait::ROOMY).await.unwrap(), course(76).await);
    // This takes two rows of a dispatch.
    let mut herd = GpuHerd::new(&device, &kernel.pipelines, &course, Shape { threads: 256, walkers_per_thread: 257 });
    for (radii, tames) in [([5.0, 2f64.powi(47)], 2), ([1e6, 1e15], 3), ([1e30, 1e48], 0), ([2f64.powi(79); 2], 6)] {
        let scatter = Scatter::new(0x1234_5678_9abc_def0, radii, tames, 1);
        herd.scatter(&scatter).await.unwrap();
        let expected = (0..herd.size() as u32).map(|walker| scatter.start(walker).position);
        assert!(positions(&herd).await.into_iter().eq(expected), "{radii:?}");
    }
}

#[wasm_bindgen_test]
async fn a_herd_walks_on_with_any_kernel_on_any_number_of_threads() {
    let (device, course) = (device(&engine(Limbs::Float)).await, course(76).await);
    let kernel = async |gait| WalkKernel::get(&device, Some(Limbs::Float), gait).await.unwrap();
    let mut herd = GpuHerd::new(&device, &kernel(Gait::ROOMY).await.pipelines, &course, SHAPE);
    let mut twin = CpuHerd::new(&course, SHAPE.size()).unwrap();
    herd.start(&starts(76, &course)).await.unwrap();
    twin.place(&starts(76, &course));
    for (gait, threads) in
        [(Gait::ROOMY, 512), (Gait::SMALL, 160), (Gait::LEAN, 768), (Gait::ROOMY, 4096), (Gait::SMALL, 32)]
    {
        herd.switch_to(&kernel(gait).await.pipelines, threads);
        let expected = twin.reports(5, 4, &Control::default()).await.unwrap();
        assert_eq!(BTreeSet::from_iter(herd.walk_now(5, 4, 4096).await.unwrap()), BTreeSet::from_iter(expected));
        assert_eq!(positions(&herd).await, positions(&twin).await);
    }
}

#[wasm_bindgen_test]
async fn no_point_is_dropped_when_the_reports_are_full() {
    let device = device(&engine(Limbs::Float)).await;
    let kernel = WalkKernel::get(&device, Some(Limbs::Float), Gait::ROOMY).await.unwrap();
    let course = course(76).await;
    let (mut herd, mut twin) =
        (GpuHerd::new(&device, &kernel.pipelines, &course, SHAPE), CpuHerd::new(&course, SHAPE.size()).unwrap());
    herd.start(&starts(76, &course)).await.unwrap();
    twin.place(&starts(76, &course));

    // Each walker has several points in this stretch. Those that find no room wait, and tell of them later.
    let steps = course.size as u32 + 8;
    let expected = twin.reports(steps, 1, &Control::default()).await.unwrap();
    let mut reports = herd.walk_now(steps, 1, 100).await.unwrap();
    assert_eq!(reports.len(), 100);
    reports.extend(herd.walk_now(9, 1, 1 << 14).await.unwrap());
    assert!(BTreeSet::from_iter(expected).is_subset(&BTreeSet::from_iter(reports)));
}

#[wasm_bindgen_test]
async fn a_walker_that_lands_on_infinity_is_lost_alone() {
    let device = device(&engine(Limbs::Float)).await;
    let kernel = WalkKernel::get(&device, Some(Limbs::Float), Gait::ROOMY).await.unwrap();
    let course = course(40).await;
    let mut starts = starts(40, &course);
    starts[7].position = Position::new(0, &[0]);
    let mut herd = GpuHerd::new(&device, &kernel.pipelines, &course, SHAPE);
    herd.start(&starts).await.unwrap();
    let reports = herd.walk_now(course.size as u32 + 3, 3, 4096).await.unwrap();
    let (lost, sound): (Vec<Report>, Vec<Report>) = reports.into_iter().partition(|report| report.walker() == 7);
    assert_eq!(lost.iter().map(Report::level).collect::<Vec<_>>(), [LOST_LEVEL]);
    assert!(sound.len() > 300);
    sound.iter().for_each(assert_true_to_k256);
}

#[wasm_bindgen_test]
async fn every_kernel_that_can_be_chosen_passes_the_self_test() {
    for limbs in [Limbs::Float, Limbs::Integer] {
        self_test(&engine(limbs), &Control::default()).await.unwrap();
    }
}

#[wasm_bindgen_test]
async fn real_puzzles_are_solved() {
    for line in include_str!("../fixtures/puzzles.txt").lines().filter(|line| !line.starts_with('#')) {
        let [bits, public, key] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let bits: u32 = bits.parse().unwrap();
        let terrain = Terrain::new(KeyRange::of_bits(bits).unwrap());
        let keys = &[PublicKey::from_sec1_bytes(&hex::decode(public).unwrap()).unwrap()];
        let engine = engine(if bits == 28 { Limbs::Integer } else { Limbs::Float });
        let outcomes = solve(&engine, &terrain, Quarry::new(keys, 1.0 - 1e-12), &Control::default()).await.unwrap();
        assert_eq!(outcomes[0].verdict, Verdict::Found(BigUint::parse_bytes(key.as_bytes(), 16).unwrap()));
    }
}
