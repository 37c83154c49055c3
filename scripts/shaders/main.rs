//! Gives WGSL files to compilers for hardware that need not be at hand.
//!
//! `translate FILE…` writes each as Metal and Direct3D source. `registers FILE…` compiles each with the Vulkan driver
//! that the environment names, and prints the driver's statistics.

#[cfg(not(target_arch = "wasm32"))]
mod shader;
#[cfg(not(target_arch = "wasm32"))]
mod vulkan;

#[cfg(target_arch = "wasm32")]
fn main() {}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> shader::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (task, files) = arguments.split_first().ok_or("give a task and files")?;
    let driver = match task.as_str() {
        "registers" => Some(vulkan::Driver::open()?),
        "translate" => None,
        _ => return Err(format!("{task} is no task").into()),
    };
    for file in files {
        let work = || {
            let shader = shader::Shader::parse(&std::fs::read_to_string(file)?)?;
            let Some(driver) = &driver else {
                std::fs::write(format!("{file}.metal"), shader.msl()?)?;
                return Ok(std::fs::write(format!("{file}.hlsl"), shader.hlsl()?)?);
            };
            for entry in &shader.module.entry_points {
                for (name, value) in driver.statistics(&shader, &entry.name)? {
                    println!("{file}\t{}\t{name}\t{value}", entry.name);
                }
            }
            shader::Result::Ok(())
        };
        work().map_err(|error| format!("{file}: {error}"))?;
    }
    Ok(())
}
