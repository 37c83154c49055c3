//! The table of points, against a `HashMap`.

use std::collections::HashMap;

use fieldhop::kangaroo::ledger::points::{Insertion, Origin, Point, Points};
use fieldhop::kangaroo::position::Position;

#[test]
fn a_full_table_thins_itself_and_keeps_every_point_of_its_level() {
    let (size, budget) = (10, 1 << 20);
    let (mut points, mut model) = (Points::new(size, budget, 12345).unwrap(), HashMap::new());
    let mut random = fastrand::Rng::with_seed(3);
    for count in 0..400_000 {
        let position = Position::random(random.u16(0..2), 2f64.powi(75), size, &mut random);
        let point = Point { fingerprint: random.u64(..1 << 48), level: random.u64(..).trailing_zeros(), position };
        assert!(!matches!(points.insert(&point, Origin::Outside).unwrap(), Insertion::Taken(..)));
        model.insert(point.fingerprint, point);
        assert!(points.bytes() as u64 <= budget);
        assert!(points.least_level() == 0 || f64::from(count) > Points::capacity(size, budget));
    }
    assert_eq!(points.least_level(), 4);
    model.retain(|_, point| point.level >= 4);
    assert_eq!(points.total(), model.len() as u64);
    let bytes: Vec<u8> = points.pages().flat_map(|page| points.stored(page)).collect();
    let stored = bytes.chunks(Point::bytes(size)).map(|entry| Point::load(entry).unwrap());
    assert_eq!(stored.map(|point| (point.fingerprint, point)).collect::<HashMap<_, _>>(), model);

    let (removed, kept): (Vec<&Point>, Vec<&Point>) = model.values().partition(|point| point.position.herd() == 1);
    assert!(removed.iter().all(|point| points.remove(point) && !points.holds(point)));
    assert_eq!(points.total(), kept.len() as u64);
    for point in kept {
        let second = points.insert(&Point { position: Position::new(0, &[1]), ..*point }, Origin::Herd).unwrap();
        assert!(matches!(second, Insertion::Taken(first, Origin::Outside) if first == *point));
    }
}
