//! Makes a `wgsl::File` of each shader, with the files that its `#import` lines name. A wrong name fails the build, and
//! a module holds only the files that its jobs use.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

/// `vanity/key_hash` is `VANITY_KEY_HASH`.
fn identifier(name: &str) -> String {
    name.trim().replace('/', "_").to_uppercase()
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let mut items = Vec::new();
    for folder in fs::read_dir("shaders")?.flatten().filter(|entry| entry.path().is_dir()) {
        for path in fs::read_dir(folder.path())?.flatten().map(|entry| entry.path()) {
            let Some(stem) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".wgsl")) else { continue };
            let name = format!("{}/{stem}", folder.file_name().display());
            let (mut text, mut imports) = (String::new(), String::new());
            for line in fs::read_to_string(&path)?.lines() {
                _ = match line.strip_prefix("#import ") {
                    Some(import) => write!(imports, "&{},", identifier(import)),
                    // Comments and indentation would only make the module larger. `field.wgsl()` shows those of fields.
                    None if name.starts_with("field/") => writeln!(text, "{line}"),
                    None if line.trim_start().starts_with("// ") => Ok(()),
                    None => writeln!(text, "{}", line.trim_start()),
                };
            }
            let file = format!("File {{ name: {name:?}, text: {text:?}, imports: &[{imports}] }}");
            items.push(format!("pub static {}: File = {file};\n", identifier(&name)));
        }
    }
    items.sort();
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("shaders.rs"), items.concat())
}
