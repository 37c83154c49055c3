//! Asks a Vulkan driver what it makes of a kernel. Nothing is run, so RADV can do it for a card that is not there.
//!
//! The process is short, and leaves it to its end to free Vulkan's objects.

use std::ffi::CString;

use ash::khr::pipeline_executable_properties as properties;
use ash::vk;

use crate::shader::{Result, Shader};

pub struct Driver {
    device: ash::Device,
    properties: properties::Device,
    _library: ash::Entry,
}

impl Driver {
    pub fn open() -> Result<Driver> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let (extensions, features) =
            ([properties::NAME.as_ptr()], vk::PhysicalDeviceFeatures::default().robust_buffer_access(true));
        let mut statistics =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        let mut zeroing = vk::PhysicalDeviceVulkan13Features::default().shader_zero_initialize_workgroup_memory(true);
        let wish = (vk::DeviceCreateInfo::default().queue_create_infos(&queues))
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut statistics)
            .push_next(&mut zeroing);
        // SAFETY: each struct outlives the call that reads it, and the library outlives the device.
        unsafe {
            let library = ash::Entry::load()?;
            let instance =
                library.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let card = *instance.enumerate_physical_devices()?.first().ok_or("Vulkan has no device")?;
            let device = instance.create_device(card, &wish, None)?;
            Ok(Driver { properties: properties::Device::new(&instance, &device), device, _library: library })
        }
    }

    /// Each figure's name and value.
    pub fn statistics(&self, shader: &Shader, entry: &str) -> Result<Vec<(String, u64)>> {
        let binding = |(binding, space): (naga::ResourceBinding, _)| {
            let is_uniform = space == naga::AddressSpace::Uniform;
            let kind = if is_uniform { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER };
            (vk::DescriptorSetLayoutBinding::default().binding(binding.binding).descriptor_type(kind))
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings: Vec<_> = shader.buffers().map(binding).collect();
        let (device, code, name) = (&self.device, shader.spirv(entry)?, CString::new(entry)?);
        // SAFETY: as above. naga has validated the code, and RADV's figures are all integers.
        unsafe {
            let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [device.create_descriptor_set_layout(&set, None)?];
            let layout =
                device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
            let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
            let wish = (vk::ComputePipelineCreateInfo::default().layout(layout))
                .stage(stage.module(module).name(&name))
                .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
            let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[wish], None);
            let executable =
                vk::PipelineExecutableInfoKHR::default().pipeline(pipelines.map_err(|(_, error)| error)?[0]);
            let figures = self.properties.get_pipeline_executable_statistics(&executable)?;
            figures.iter().map(|figure| Ok((figure.name_as_c_str()?.to_str()?.into(), figure.value.u64))).collect()
        }
    }
}
