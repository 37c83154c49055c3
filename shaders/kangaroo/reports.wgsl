// What walkers tell the host: their distinguished points, and the meetings that the sieve shows.

struct Reports {
    // Past the capacity, this counts the times that a walker had to wait.
    count: atomic<u32>,
    // The steps that walkers left out because the herd was halted.
    untaken: atomic<u32>,
    halted: atomic<u32>,
    // The workgroups that are running, and the most that ever were.
    running: atomic<u32>,
    peak: atomic<u32>,
    items: array<Report>,
}

@group(0) @binding(7) var<storage, read_write> reports: Reports;
// src/kangaroo/herd/sieve.rs describes its entries.
@group(0) @binding(8) var<storage, read_write> sieve: array<array<atomic<u32>, 4>>;

// Whether there was room.
fn report(walker: u32, x: Packed, level: u32, words: array<u32, 6>) -> bool {
    let slot = atomicAdd(&reports.count, 1u);
    if slot >= settings.report_capacity { return false; }
    reports.items[slot] = Report(array(x[1].x, x[1].y), walker | (level << 24u), words);
    return true;
}

// Looks for a point in the sieve, where a higher level takes the place of a lower one. Two walkers may write one entry
// at once, and a meeting may find no room. Neither matters much: walkers that have met go on to more points together.
fn sift(walker: u32, x: Packed, level: u32, own: vec3u) {
    let slot = ((x[1].y << 16u) | (x[1].x >> 16u)) >> settings.sieve_shift;
    let tag = ((min(level, 30u) + 1u) << 27u) | (x[1].x & 0x7ffffffu);
    let known = atomicMax(&sieve[slot][0], tag * settings.keeps);
    if known < tag * settings.keeps {
        atomicStore(&sieve[slot][1], own.x);
        atomicStore(&sieve[slot][2], own.y);
        atomicStore(&sieve[slot][3], own.z);
    } else if known == tag {
        let other = vec3u(atomicLoad(&sieve[slot][1]), atomicLoad(&sieve[slot][2]), atomicLoad(&sieve[slot][3]));
        // Two tame walkers tell nothing, and nor does one position.
        if (own.z | other.z) > 0xffffu && any(own != other) {
            if report(walker, x, MET_LEVEL, array(own.x, own.y, own.z, other.x, other.y, other.z)) {
                atomicOr(&reports.halted, settings.halts);
            }
        }
    }
}
