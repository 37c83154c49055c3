// What every kernel on vectors is given. The host defines Entry, and Span, which starts with `first` and `end`: the
// threads of this dispatch. The kernel's arithmetic defines Element, and `table` at binding 0.

// The complement of the lowest index that has no answer, or 0.
@group(0) @binding(1) var<storage, read_write> fault: atomic<u32>;
@group(0) @binding(2) var<storage, read> list: array<Entry>;
@group(0) @binding(3) var<storage, read> left: array<Element>;
@group(0) @binding(4) var<storage, read> right: array<Element>;
@group(0) @binding(5) var<storage, read_write> output: array<Element>;
@group(0) @binding(6) var<storage, read_write> spare: array<Element>;
@group(0) @binding(7) var<uniform> span: Span;

// A thread's number in its pass. It names every binding, so that all the kernels have the same ones.
fn thread_of(id: vec3u) -> u32 {
    _ = &table;
    _ = &fault;
    _ = &list;
    _ = &left;
    _ = &right;
    _ = &output;
    _ = &spare;
    return span.first + id.x;
}

fn report_fault(index: u32) {
    atomicMax(&fault, ~index);
}
