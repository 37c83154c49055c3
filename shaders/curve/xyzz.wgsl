// Sums of many points with one inversion at the end. `curve::with_xyzz` adds this file, and `xyzz_y`.

//# fn product_minus(a: Fe, b: Fe, c: Fe) = a*b - c
//# fn xyzz_x(rise: Fe, cube: Fe, scaled_x: Fe) = rise*rise - cube - 2*scaled_x

// The point (x/zz, y/zzz), where zz³ = zzz².
struct Xyzz { x: Fe, y: Fe, zz: Fe, zzz: Fe }

fn xyzz(x: Fe, y: Fe) -> Xyzz {
    return Xyzz(x, y, FE_ONE, FE_ONE);
}

// Adds the affine point (x, y), which is neither `a` nor its negative. This is madd-2008-s of the Explicit-Formulas
// Database: eight products and two squarings. In this order few values are live at once, so Taproot's kernel fits the
// registers of RDNA 2.
fn xyzz_add(a: Xyzz, x: Fe, y: Fe) -> Xyzz {
    let run = product_minus(x, a.zz, a.x);
    let square = fe_sqr(run);
    let zz = fe_mul(a.zz, square);
    let cube = fe_mul(run, square);
    let scaled_x = fe_mul(a.x, square);
    let rise = product_minus(y, a.zzz, a.y);
    let zzz = fe_mul(a.zzz, cube);
    let sum_x = xyzz_x(rise, cube, scaled_x);
    return Xyzz(sum_x, xyzz_y(rise, fe_sub(scaled_x, sum_x), a.y, cube), zz, zzz);
}

fn affine_x(a: Xyzz) -> Fe {
    return fe_mul(a.x, fe_inv(a.zz));
}
