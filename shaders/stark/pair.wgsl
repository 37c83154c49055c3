// 1 if the pair `at` is to be hashed the other way round, because pairs are sorted and its second element is smaller.
fn swap_of(at: u32) -> u32 {
    if span.sorted == 0u { return 0u; }
    let a = words_of(left[2u * at]);
    let b = words_of(left[2u * at + 1u]);
    var is_swapped = false;
    for (var w = 0u; w < FE_WORDS; w++) { is_swapped = select((b[w] < a[w]), is_swapped, a[w] == b[w]); }
    return u32(is_swapped);
}
