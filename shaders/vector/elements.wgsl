// Elements for the generated arithmetic. Vectors hold true values, so `fe_unpack` of an element x stands for x/R,
// where R is the layout's Montgomery factor. Sums, and products with a constant, come out right without a conversion.
//
// The host defines Lane, the widest vector that divides an element, with LANES and LANE_WORDS.
// It also defines FE_R, and IS_MONTGOMERY, which is false where R is 1.

alias Element = array<Lane, LANES>;

// The kernel's constants, in held form.
@group(0) @binding(0) var<storage, read> table: array<Element>;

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
