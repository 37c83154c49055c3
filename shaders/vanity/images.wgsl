// Tests each sum of sweep.wgsl at once, with its images under the curve's symmetries. A file for each kind defines
// `digest`.

fn take_sum(x: Fe, y: Fe, place: u32) {
    var xs = turned(x);
    var ys: array<Words, 2>;
    if NEEDS_Y { ys = array(fe_pack_random(y), fe_pack_random(fe_reduce(fe_neg(y)))); }
    for (var turns = 0u; turns < 3u; turns++) {
        for (var flip = 0u; flip < FLIPS; flip++) {
            test(digest(xs[0], ys[0], flip), (place << 3u) | (turns << 1u) | flip);
            if FLIPS == 2u { ys = array(ys[1], ys[0]); }
        }
        xs = array(xs[1], xs[2], xs[2]);
    }
}

fn finish(row: u32) {}
