// What every kernel on vectors starts with. Vectors hold true values, so `fe_unpack` of an element x stands for x/R,
// where R is the layout's Montgomery factor. Sums, and products with a constant, come out right without a conversion.
//
// The host defines Lane, the widest vector that divides an element, with LANES and LANE_WORDS.
// It also defines FE_R, and IS_MONTGOMERY, which is false where R is 1.
// The kernel defines Span, which starts with `first` and `end`: the threads of this dispatch.

alias Element = array<Lane, LANES>;

const WORKGROUP_SIZE = 64u;

@group(0) @binding(0) var<uniform> span: Span;
// The complement of the lowest index that has no answer, or 0.
@group(0) @binding(1) var<storage, read_write> fault: atomic<u32>;
// The kernel's constants, in held form.
@group(0) @binding(2) var<storage, read> table: array<Element>;
@group(0) @binding(3) var<storage, read> list: array<u32>;
@group(0) @binding(4) var<storage, read> left: array<Element>;
@group(0) @binding(5) var<storage, read> right: array<Element>;
@group(0) @binding(6) var<storage, read_write> output: array<Element>;
@group(0) @binding(7) var<storage, read_write> spare: array<Element>;

// A thread's number in its pass. It names every binding, so that all the kernels have the same ones.
fn thread_of(id: vec3u) -> u32 {
    _ = &fault;
    _ = &table;
    _ = &list;
    _ = &left;
    _ = &right;
    _ = &output;
    _ = &spare;
    return span.first + id.x;
}

fn words_of(element: Element) -> Words {
    var words: Words;
    for (var w = 0u; w < FE_WORDS; w++) { words[w] = element[w / LANE_WORDS][w % LANE_WORDS]; }
    return words;
}

fn element_of(words: Words) -> Element {
    var element: Element;
    for (var w = 0u; w < FE_WORDS; w++) { element[w / LANE_WORDS][w % LANE_WORDS] = words[w]; }
    return element;
}

// The true product of true values. The loop halves the code, which takes long to compile for a large prime.
fn true_product(a: Words, b: Words) -> Words {
    var product = fe_unpack(a);
    var factor = fe_unpack(b);
    for (var k = 0u; k <= u32(IS_MONTGOMERY); k++) {
        product = fe_mul(product, factor);
        factor = FE_R;
    }
    return fe_pack(product);
}

fn report_fault(index: u32) {
    atomicMax(&fault, ~index);
}
