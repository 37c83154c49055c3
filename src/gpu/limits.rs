//! The limits of a device that a kernel can use more of than WebGPU promises.

use js_sys::{Object, Reflect};
use wasm_bindgen::JsValue;

use super::webgpu::Descriptor;

/// In the order of the fields of [`Limits`].
const NAMES: [&str; 5] = [
    "maxBufferSize",
    "maxStorageBufferBindingSize",
    "maxComputeWorkgroupStorageSize",
    "maxComputeInvocationsPerWorkgroup",
    "maxComputeWorkgroupSizeX",
];

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_buffer_size: u64,
    pub max_storage_buffer_binding_size: u64,
    pub max_compute_workgroup_storage_size: u32,
    pub max_compute_invocations_per_workgroup: u32,
    pub max_compute_workgroup_size_x: u32,
}

fn get(limits: &Object, name: &str) -> JsValue {
    Reflect::get(limits, &name.into()).unwrap_or_default()
}

impl Limits {
    pub(super) fn read(limits: &Object) -> Limits {
        let number = |at: usize| get(limits, NAMES[at]).as_f64().unwrap_or_default();
        Limits {
            max_buffer_size: number(0) as u64,
            max_storage_buffer_binding_size: number(1) as u64,
            max_compute_workgroup_storage_size: number(2) as u32,
            max_compute_invocations_per_workgroup: number(3) as u32,
            max_compute_workgroup_size_x: number(4) as u32,
        }
    }

    /// The `requiredLimits` that ask for all that an adapter has of these.
    pub(super) fn wish(best: &Object) -> Descriptor {
        NAMES.iter().fold(Descriptor::empty(), |wish, name| wish.with(name, get(best, name)))
    }
}
