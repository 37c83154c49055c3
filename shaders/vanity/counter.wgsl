// The twin of `counted`. A thread takes the 16 salts or seeds of one row in one column.

#import vanity/filter

// Four bytes to a word, with the first one lowest.
fn counted(column: u32, row: u32, image: u32) -> array<vec4u, 2> {
    let base = tile.centres[column].x;
    return array(base[0], vec4u(base[1].xyz, swap_bytes(swap_bytes(base[1].w) + ((row << 4u) | image))));
}

fn hit_of(column: u32, row: u32, image: u32) -> u32 {
    return (row << 11u) | (column << 4u) | image;
}
