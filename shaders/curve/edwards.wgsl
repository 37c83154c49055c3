// Sums on Ed25519, by the formulas of Hisil, Wong, Carter and Dawson, which have no exception there.

#import curve/packed

// The point (x/z, y/z), where t = xy/z.
struct Extended { x: Fe, y: Fe, z: Fe, t: Fe }
// An affine point as (y + x)/2, (y - x)/2 and dxy.
struct Term { plus: Packed, minus: Packed, product: Packed }

const IDENTITY = Extended(FE_ZERO, FE_ONE, FE_ONE, FE_ZERO);

// Seven products.
fn edwards_add(p: Extended, term: Term) -> Extended {
    let a = fe_mul_lazy(fe_sub(p.y, p.x), fe_lazy(unpacked(term.minus)));
    let b = fe_mul_lazy(fe_add(p.y, p.x), fe_lazy(unpacked(term.plus)));
    let c = fe_mul(p.t, unpacked(term.product));
    let e = fe_sub(b, a);
    let f = fe_sub(p.z, c);
    let g = fe_add(p.z, c);
    let h = fe_add(b, a);
    return Extended(fe_mul_lazy(e, f), fe_mul_lazy(g, h), fe_mul_lazy(f, g), fe_mul_lazy(e, h));
}
