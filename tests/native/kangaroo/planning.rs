//! The settings that a search picks.

use fieldhop::error::Code;
use fieldhop::kangaroo::herd::Speed;
use fieldhop::kangaroo::plan::{DEFAULT_MEMORY, Demand, HerdPlan, Machine, Sifting, Tuning, plan};
use fieldhop::kangaroo::zones::Zones;

fn demand(bits: u32) -> Demand {
    Demand {
        bits,
        steps: 1.11 * 2f64.powf(f64::from(bits) / 2.0),
        more_keys: 0,
        least_bits: 0,
        keep_bits: false,
        waste: 0.02,
        sifting: Sifting::OwnPoints,
        longest_life: Zones::new(2f64.powi(bits as i32), false).longest_life(),
    }
}

fn machine(speed: Speed) -> Machine {
    Machine { speed, round_trip: 1e-3, max_herd: 1 << 22, max_sieve: 1 << 27, shares_host: false }
}

fn large_gpu() -> Speed {
    let mut speed = Speed::TYPICAL.on(132 * 512);
    speed.workgroup_size = 512;
    speed
}

#[test]
fn a_sieve_serves_short_searches_and_spares_the_host() {
    let plan_for =
        |tuning: Tuning, demand: Demand| -> HerdPlan { plan(&tuning, &demand, &machine(large_gpu())).unwrap() };
    for bits in [48, 56, 64] {
        let sifted = plan_for(Tuning::default(), demand(bits));
        let plain = plan_for(Tuning::default(), Demand { sifting: Sifting::Nothing, ..demand(bits) });
        assert!(sifted.sieve.is_some() && plain.sieve.is_none() && sifted.seconds < 0.85 * plain.seconds);
        assert!(sifted.rate / f64::from(1 << sifted.distinguished_bits) < 4e5, "{sifted:?}");
    }
    // Too long to gain, too wide for a sieve's entries, or with every point asked for.
    assert!(plan_for(Tuning::default(), demand(76)).sieve.is_none());
    assert!(plan_for(Tuning::default(), Demand { bits: 80, ..demand(48) }).sieve.is_none());
    assert!(plan_for(Tuning { distinguished_bits: Some(8), ..Tuning::default() }, demand(48)).sieve.is_none());
    let resumed = plan_for(Tuning::default(), Demand { least_bits: 16, ..demand(56) });
    assert!(resumed.distinguished_bits == 16 && resumed.sieve.is_some_and(|sieve| sieve.bits < 10));
    let tight = plan_for(Tuning { memory: Some(1 << 24), ..Tuning::default() }, demand(56));
    assert!(tight.sieve.is_some() && tight.gpu_bytes() <= 1 << 24);
    assert!(plan_for(Tuning::default(), demand(40)).operations < 1.04 * demand(40).steps);
}

#[test]
fn every_width_gets_a_plan_that_fits_the_memory_and_wastes_little() {
    for speed in [
        Speed::TYPICAL,
        large_gpu(),
        Speed::SOFTWARE,
        Speed::of_cpu(1e-6, 1, 1),
        Speed::of_cpu(1e-3, 1, 1),
        Speed::of_cpu(4e-7, 16, 3),
    ] {
        for bits in 25..=160 {
            let plan = plan(&Tuning::default(), &demand(bits), &machine(speed)).unwrap();
            assert!(plan.host_bytes <= DEFAULT_MEMORY as f64 && plan.gpu_bytes() <= DEFAULT_MEMORY);
            let is_least = plan.shape.size() == speed.workgroup_size as usize;
            assert!(plan.operations <= 1.25 * demand(bits).steps || is_least && bits < 28, "{bits} bits: {plan:?}");
            assert!(plan.sieve.is_none_or(|sieve| sieve.bits <= plan.distinguished_bits && sieve.depth <= 23));
            assert!(plan.distinguished_bits <= 32 && plan.batch_steps >= 1);
        }
    }
}

#[test]
fn settings_that_would_outgrow_the_memory_are_adjusted_or_refused() {
    let machine = machine(Speed::TYPICAL);
    let dense = Tuning { distinguished_bits: Some(0), ..Tuning::default() };
    assert!(plan(&dense, &demand(76), &machine).unwrap().distinguished_bits >= 13);
    let crowded = Tuning { herd: Some(1 << 20), memory: Some(1 << 24), ..Tuning::default() };
    assert_eq!(plan(&crowded, &demand(76), &machine).unwrap_err().code, Code::Limit);
    let sparse = Tuning { distinguished_bits: Some(30), ..Tuning::default() };
    assert_eq!(plan(&sparse, &demand(40), &machine).unwrap_err().code, Code::Limit);
}
