// Stands in for invert_together.wgsl where each thread is to invert its own value, with no barrier.
fn fe_inv_together(value: Fe, thread: u32, turn: u32) -> Fe {
    return fe_inv(value);
}

fn agreed(value: u32, thread: u32) -> u32 {
    return value;
}

fn keep_in_step() {}

fn prepare_inversions(thread: u32) {}
