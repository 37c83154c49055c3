//! One WGSL module, written in other languages by naga with the checks that a browser adds.

use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, StorageAccess};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Shader {
    pub module: Module,
    info: ModuleInfo,
}

impl Shader {
    pub fn parse(source: &str) -> Result<Shader> {
        let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
        Ok(Shader { info: info.map_err(|error| error.emit_to_string(source))?, module })
    }

    /// Each buffer's binding, and how it is used.
    pub fn buffers(&self) -> impl Iterator<Item = (naga::ResourceBinding, AddressSpace)> {
        self.module.global_variables.iter().filter_map(|(_, variable)| Some((variable.binding?, variable.space)))
    }

    pub fn msl(&self) -> Result<String> {
        let target = |(binding, space): (naga::ResourceBinding, _)| {
            let mutable = matches!(space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE));
            (binding, msl::BindTarget { buffer: Some(binding.binding as u8), mutable, ..Default::default() })
        };
        let resources = msl::EntryPointResources {
            resources: self.buffers().map(target).collect(),
            sizes_buffer: Some(30),
            ..Default::default()
        };
        let restrict = BoundsCheckPolicy::Restrict;
        let options = msl::Options {
            lang_version: (2, 4),
            per_entry_point_map: self
                .module
                .entry_points
                .iter()
                .map(|at| (at.name.clone(), resources.clone()))
                .collect(),
            bounds_check_policies: BoundsCheckPolicies { index: restrict, buffer: restrict, ..Default::default() },
            fake_missing_bindings: false,
            ..Default::default()
        };
        let (text, written) = msl::write_string(&self.module, &self.info, &options, &Default::default())?;
        written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
        Ok(text)
    }

    pub fn hlsl(&self) -> Result<String> {
        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
        let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&self.module, &self.info, None)?;
        written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
        Ok(text)
    }

    pub fn spirv(&self, entry: &str) -> Result<Vec<u32>> {
        let bounds_check_policies = BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() };
        // As wgpu has it where the driver can. naga's own zeroing takes RADV minutes to compile.
        let zero_initialize_workgroup_memory = spv::ZeroInitializeWorkgroupMemoryMode::Native;
        let options = spv::Options {
            lang_version: (1, 3),
            bounds_check_policies,
            zero_initialize_workgroup_memory,
            ..Default::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage: naga::ShaderStage::Compute, entry_point: entry.into() };
        Ok(spv::write_vec(&self.module, &self.info, &options, Some(&pipeline))?)
    }
}
