//! The settings that a search picks.

use fieldhop::error::Code;
use fieldhop::kangaroo::herd::{Speed, WALKER_BYTES};
use fieldhop::kangaroo::plan::{DEFAULT_MEMORY, Demand, Machine, Tuning, plan};

fn demand(bits: u32) -> Demand {
    Demand {
        bits,
        steps: 1.11 * 2f64.powf(f64::from(bits) / 2.0),
        more_keys: 0,
        least_bits: 0,
        keep_bits: false,
        waste: 0.04,
    }
}

fn machine(speed: Speed) -> Machine {
    Machine { speed, round_trip: 1e-3, max_herd: 1 << 22, shares_host: false }
}

#[test]
fn every_width_gets_a_plan_that_fits_the_memory_and_wastes_little() {
    for speed in [
        Speed::TYPICAL,
        Speed::SOFTWARE,
        Speed::of_cpu(1e-6, 1, 1),
        Speed::of_cpu(1e-3, 1, 1),
        Speed::of_cpu(4e-7, 16, 3),
    ] {
        for bits in 25..=160 {
            let plan = plan(&Tuning::default(), &demand(bits), &machine(speed)).unwrap();
            assert!(
                plan.host_bytes <= DEFAULT_MEMORY as f64 && plan.shape.size() as u64 * WALKER_BYTES <= DEFAULT_MEMORY
            );
            assert!(plan.operations <= 1.25 * demand(bits).steps, "{bits} bits: {plan:?}");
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
