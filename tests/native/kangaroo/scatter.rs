//! The first starts of a herd.

use std::collections::BTreeSet;

use fieldhop::kangaroo::scatter::Scatter;
use fieldhop::kangaroo::walk::distance_size;

#[test]
fn starts_fill_their_zones_evenly_at_every_width() {
    for bits in (20..=160).step_by(7) {
        let (radii, size) = ([0.013, 0.51].map(|share| share * 2f64.powi(bits as i32)), distance_size(bits));
        let scatter = Scatter::new(bits.into(), radii, 2, 5);
        let (mut bands, mut herds, mut odd) = ([[0u32; 8]; 2], [0; 6], [0u32; 2]);
        for position in (0..12_000).map(|walker| scatter.start(walker).position) {
            let kind = usize::from(position.herd().min(1));
            let place = position.roughly(size) / radii[kind];
            assert!(position.fits(size) && place.abs() < 1.001, "{bits} bits: {place}");
            bands[kind][((4.0 * place + 4.0) as usize).min(7)] += 1;
            herds[usize::from(position.herd())] += 1;
            odd[kind] += position.0[0] & 1;
        }
        assert_eq!(herds, [4000, 1600, 1600, 1600, 1600, 1600]);
        assert!(odd[0].abs_diff(2000) < 160 && odd[1] == 0);
        assert!(bands[0].iter().all(|count| count.abs_diff(500) < 110), "{bits} bits: {bands:?}");
        assert!(bands[1].iter().all(|count| count.abs_diff(1000) < 150), "{bits} bits: {bands:?}");
    }
}

/// Runs that shared a start would walk the same trail, and the odds would count it once.
#[test]
fn no_two_seeds_share_a_start() {
    let starts = |seed| (0..20_000).map(move |walker| Scatter::new(seed, [1e20; 2], 6, 0).start(walker).position);
    let seeds = [0, 1, 8, 1 << 32, 8 << 32, 1 << 32 | 1, u64::MAX];
    assert_eq!(seeds.into_iter().flat_map(starts).collect::<BTreeSet<_>>().len(), 140_000);
}
