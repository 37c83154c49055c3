//! The table of points, against a `HashMap`.

use std::collections::HashMap;

use fieldhop::kangaroo::points::{Point, Points};
use fieldhop::kangaroo::position::Position;

#[test]
fn a_full_table_thins_itself_and_keeps_every_point_of_its_level() {
    let (size, budget) = (10, 1 << 20);
    let (mut points, mut model) = (Points::new(size, 2, budget, 12345), HashMap::new());
    let mut random = fastrand::Rng::with_seed(3);
    for count in 0..400_000 {
        let position = Position::random(random.u16(0..2), 2f64.powi(75), size, &mut random);
        let point = Point { fingerprint: random.u64(..1 << 48), level: random.u64(..).trailing_zeros(), position };
        assert_eq!(points.insert(&point), None);
        model.insert(point.fingerprint, point);
        assert!(points.bytes() as u64 <= budget);
        assert!(points.least_level() == 0 || f64::from(count) > Points::capacity(size, budget));
    }
    assert_eq!(points.least_level(), 4);
    model.retain(|_, point| point.level >= 4);
    assert_eq!(points.total(), model.len() as u64);
    assert_eq!(points.count(1) as usize, model.values().filter(|point| point.position.herd() == 1).count());
    let stored: HashMap<u64, Point> =
        points.entries().map(|entry| Point::load(entry).unwrap()).map(|point| (point.fingerprint, point)).collect();
    assert_eq!(stored, model);
    for point in model.values() {
        assert_eq!(points.insert(&Point { position: Position::new(0, &[1]), ..*point }), Some(point.position));
    }
}
