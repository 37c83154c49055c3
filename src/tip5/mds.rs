//! Generates the WGSL that multiplies by a circulant matrix in fewer than its 256 products.

use super::permutation::{LANES, MDS};
use crate::wgsl::Statements;

/// What `float.wgsl` takes from every entry of the MDS matrix, and accounts for by itself.
pub const CENTRE: i32 = 1 << 15;
/// The size of the blocks that are multiplied directly. Splitting them would add as much as it saves.
pub const BLOCK: usize = 4;

/// The first column of the MDS matrix, less `centre`.
pub fn column(centre: i32) -> Vec<i32> {
    MDS.iter().map(|&entry| i32::from(entry) - centre).collect()
}

/// A cyclic convolution is one of half the length on the sums of the two halves, plus or minus a negacyclic one on
/// their differences. Gives the first columns of those two.
pub fn halve(column: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (front, back) = column.split_at(column.len() / 2);
    front.iter().zip(back).map(|(a, b)| ((a + b) / 2.0, (a - b) / 2.0)).unzip()
}

/// Writes convolutions. Values are known by their names.
#[derive(Default)]
struct Convolver(Statements);

impl Convolver {
    fn name(&mut self, value: String) -> String {
        self.0.name(value).to_string()
    }

    fn combine(&mut self, a: &[String], operator: char, b: &[String]) -> Vec<String> {
        a.iter().zip(b).map(|(a, b)| self.name(format!("{a} {operator} {b}"))).collect()
    }

    /// `start` + T·x, by Karatsuba's method, which never divides and so holds modulo 2^32.
    /// T's entry in row r and column c is `diagonals[x.len() - 1 + r - c]`.
    fn toeplitz(&mut self, diagonals: &[i32], x: &[String], start: &[String]) -> Vec<String> {
        let (size, half) = (x.len(), x.len() / 2);
        if size == BLOCK {
            let product = |row: usize, at: usize| format!(" + {} * {}u", x[at], diagonals[size - 1 + row - at] as u32);
            let products = |row| (0..size).map(|at| product(row, at)).collect::<String>();
            return (0..size).map(|row| self.name(start[row].clone() + &products(row))).collect();
        }
        let [above, middle, below] = [0, half, size].map(|from| &diagonals[from..][..size - 1]);
        let beyond = |block: &[i32]| block.iter().zip(middle).map(|(a, b)| a - b).collect::<Vec<_>>();
        let sums = self.combine(&x[..half], '+', &x[half..]);
        let shared = self.toeplitz(middle, &sums, &start[..half]);
        let mut second = shared.clone();
        if start[..half] != start[half..] {
            let change = self.combine(&start[half..], '-', &start[..half]);
            second = self.combine(&shared, '+', &change);
        }
        [self.toeplitz(&beyond(above), &x[half..], &shared), self.toeplitz(&beyond(below), &x[..half], &second)]
            .concat()
    }

    /// A convolution in `f32`, whose entries above the diagonal are multiplied by `twist`.
    fn direct(&mut self, column: &[f64], twist: f64, x: &[String], start: Option<&str>) -> Vec<String> {
        let size = x.len();
        let row = |row: usize| {
            let mut sum = start.map(str::to_owned);
            for (at, x) in x.iter().enumerate() {
                let entry = column[(size + row - at) % size] * if at > row { twist } else { 1.0 };
                // Two halvings leave whole quarters, and formatting a float would add 10 kB to the module.
                let entry = format!("({}.0 / 4.0)", (4.0 * entry) as i64);
                sum = Some(match sum {
                    Some(sum) => format!("fma({x}, vec2f({entry}), {sum})"),
                    None => format!("{x} * {entry}"),
                });
            }
            self.name(sum.unwrap_or_default())
        };
        (0..size).map(row).collect()
    }

    /// `start` + the cyclic convolution, in `f32`.
    fn cyclic(&mut self, column: &[f64], x: &[String]) -> Vec<String> {
        if x.len() == BLOCK {
            return self.direct(column, 1.0, x, Some("start"));
        }
        let ((cyclic, negacyclic), (front, back)) = (halve(column), x.split_at(x.len() / 2));
        let (sums, differences) = (self.combine(front, '+', back), self.combine(front, '-', back));
        let (even, odd) = (self.cyclic(&cyclic, &sums), self.direct(&negacyclic, -1.0, &differences, None));
        [self.combine(&even, '+', &odd), self.combine(&even, '-', &odd)].concat()
    }
}

fn function(name: &str, kind: &str, build: impl FnOnce(&mut Convolver, &[String]) -> Vec<String>) -> String {
    let mut body = Convolver::default();
    let x: Vec<String> = (0..LANES).map(|lane| format!("x[{lane}]")).collect();
    let results = build(&mut body, &x).join(", ");
    let lanes = format!("array<{kind}, {LANES}>");
    body.0.function(&format!("{name}(x: {lanes}, start: {kind}) -> {lanes}"), &format!("array({results})"))
}

/// `convolve(x, start)`: the circulant matrix with this first column times `x`, plus `start` in each lane, modulo 2^32.
pub fn wrapping(column: &[i32]) -> String {
    let diagonals = [&column[1..], column].concat();
    function("convolve", "vec2u", |body, x| body.toeplitz(&diagonals, x, &vec!["start".to_owned(); LANES]))
}

/// `convolve_sizes(x, start)`: the same in `f32`.
pub fn approximate(column: &[i32]) -> String {
    let column: Vec<f64> = column.iter().map(|&entry| entry.into()).collect();
    function("convolve_sizes", "vec2f", |body, x| body.cyclic(&column, x))
}
