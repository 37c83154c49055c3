// The sum of two affine points, from the slope of their chord: the twin of `chord` in src/curve/chord.rs.
// `a` and `b` are their x. `y` is that of either point, and `run` is that point's x less the sum's.

//# fn chord_x(slope: Fe, a: Fe, b: Fe) = slope*slope - a - b
//# fn chord_y(slope: Lazy, run: Lazy, y: Fe) = slope*run - y
