//! The joiner, and the structs that Rust shares with WGSL, against naga.

use std::mem::offset_of;

use fieldhop::uniform;
use fieldhop::wgsl::{Vec2, Vec4, Wgsl, files};

uniform! {
    struct Inner {
        mask: u64,
        pair: Vec2,
        quads: [Vec4; 2],
    }
}

uniform! {
    struct Outer {
        count: u32,
        sign: i32,
        scale: f32,
        padding: u32,
        first: Inner,
        others: [Inner; 3],
    }
}

#[test]
fn naga_lays_a_uniform_out_as_rust_does() {
    let module = naga::front::wgsl::parse_str(&Wgsl::default().uniform::<Outer>().uniform::<Inner>()).unwrap();
    let layout = |name: &str| {
        let found = module.types.iter().find(|(_, item)| item.name.as_deref() == Some(name)).unwrap().1;
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        (*span as usize, members.iter().map(|member| member.offset as usize).collect::<Vec<_>>())
    };
    assert_eq!(layout("Inner"), (size_of::<Inner>(), vec![0, offset_of!(Inner, pair), offset_of!(Inner, quads)]));
    let offsets = vec![0, 4, 8, 12, offset_of!(Outer, first), offset_of!(Outer, others)];
    assert_eq!(layout("Outer"), (size_of::<Outer>(), offsets));
}

#[test]
fn a_file_brings_its_imports_once() {
    let wgsl = Wgsl::default().file(&files::VANITY_TABLE).file(&files::CURVE_PACKED).file(&files::VANITY_SWEEP);
    assert_eq!((wgsl.matches("fn unpacked(").count(), wgsl.matches("#import").count()), (1, 0));
}
