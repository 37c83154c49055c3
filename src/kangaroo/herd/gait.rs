//! The forms of the walk kernel. All take the same steps, and which is quickest depends on the GPU.

use crate::gpu::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gait {
    pub workgroup_size: u32,
    /// Whether it spends registers on reading further ahead.
    pub is_roomy: bool,
}

impl Gait {
    /// Shares one inversion among the most walkers. It also makes the compiler keep to 128 registers, so that more
    /// threads run at once.
    pub const LARGE: Gait = Gait { workgroup_size: 512, is_roomy: false };
    /// For a core that holds one such workgroup: its threads have registers to spare, but are too few to hide each
    /// other's waits for memory.
    pub const ROOMY: Gait = Gait { workgroup_size: 256, is_roomy: true };
    /// For a GPU on which `ROOMY` spills registers.
    pub const LEAN: Gait = Gait { workgroup_size: 256, is_roomy: false };
    /// Each thread inverts for itself, which compiles soonest and has the shortest steps. The others share inversions.
    pub const SMALL: Gait = Gait { workgroup_size: 32, is_roomy: false };

    pub fn name(self) -> String {
        format!("kangaroo walk, {} {}threads", self.workgroup_size, if self.is_roomy { "roomy " } else { "" })
    }

    /// Those that `device` allows, the likeliest to be quickest first.
    pub fn all_on(device: &Device) -> &'static [Gait] {
        let limits = device.limits();
        let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let has_512 = threads.min(limits.max_compute_workgroup_storage_size / 64) >= 512;
        &[Gait::LARGE, Gait::ROOMY, Gait::LEAN, Gait::SMALL][usize::from(!has_512)..]
    }
}
