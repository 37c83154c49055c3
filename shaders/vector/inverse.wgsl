// Inverses by Montgomery's trick: a thread takes a batch of elements, and inverts only their product.
// A zero counts as one in that product, gives zero, and is reported. The host defines FE_R_SQUARED.

fn is_zero(words: Words) -> bool {
    var bits = 0u;
    for (var w = 0u; w < FE_WORDS; w++) { bits |= words[w]; }
    return bits == 0u;
}

fn factor_of(words: Words) -> Fe {
    return fe_select(fe_unpack(words), FE_ONE, is_zero(words));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_of(id);
    if thread >= span.end { return; }
    let mine = (span.count - thread + span.threads - 1u) / span.threads;
    var product = FE_ONE;
    for (var k = 0u; k <= mine; k++) {
        // An element x stands for x/R, whose inverse R/x would be stored as R²/x. A last factor makes up for that.
        var factor = FE_R_SQUARED;
        if k < mine {
            let at = thread + k * span.threads;
            output[at] = element_of(fe_pack(product));
            factor = factor_of(words_of(left[at]));
        }
        product = fe_mul(product, factor);
    }
    var inverse = fe_inv(product);
    for (var k = mine; k > 0u; k--) {
        let at = thread + (k - 1u) * span.threads;
        let words = words_of(left[at]);
        if is_zero(words) { report_fault(span.base + at); }
        let result = fe_mul(inverse, fe_unpack(words_of(output[at])));
        output[at] = element_of(fe_pack(fe_select(result, FE_ZERO, is_zero(words))));
        inverse = fe_mul(inverse, factor_of(words));
    }
}
