// Runs a caller's function on each element. Its names start with fe_, so that the caller may use any other.
// The bindings are those of bindings.wgsl, with all but the output as inputs. The host defines FeSpan, FE_INPUTS and
// fe_each, which calls the caller's function.

@group(0) @binding(0) var<storage, read> fe_input_0: array<Words>;
@group(0) @binding(1) var<storage, read_write> fe_fault: atomic<u32>;
@group(0) @binding(2) var<storage, read> fe_input_1: array<Words>;
@group(0) @binding(3) var<storage, read> fe_input_2: array<Words>;
@group(0) @binding(4) var<storage, read> fe_input_3: array<Words>;
@group(0) @binding(5) var<storage, read_write> fe_output: array<Words>;
@group(0) @binding(6) var<storage, read> fe_input_4: array<Words>;
@group(0) @binding(7) var<uniform> fe_span: FeSpan;

fn fe_input(input: u32, at: u32) -> Words {
    switch input {
        case 0u: { return fe_input_0[at]; }
        case 1u: { return fe_input_1[at]; }
        case 2u: { return fe_input_2[at]; }
        case 3u: { return fe_input_3[at]; }
        default: { return fe_input_4[at]; }
    }
}

@compute @workgroup_size(FE_WORKGROUP_SIZE)
fn fe_main(@builtin(global_invocation_id) id: vec3u) {
    _ = &fe_fault;
    let at = fe_span.first + id.x;
    if at >= fe_span.end { return; }
    var inputs: array<Fe, FE_INPUTS>;
    for (var input = 0u; input < FE_INPUTS; input++) {
        inputs[input] = fe_from_words(fe_input(input, at * ((fe_span.vectors >> input) & 1u)));
    }
    // Nobody knows what the caller's function should give, so a trial takes its place with a sum.
    var result = FE_ZERO;
    if fe_span.is_trial == 0u {
        result = fe_each(inputs);
    } else {
        for (var input = 0u; input < FE_INPUTS; input++) { result = fe_reduce(fe_add(result, inputs[input])); }
    }
    fe_output[at] = fe_to_words(result);
}
