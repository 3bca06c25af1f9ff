//! The numbers that a rule is tried on.

use fastrand::Rng;

use crate::arith::{Float, Format, Int, Scalar, ScalarType};
use crate::hash::IndexSet;

/// Tuples of indices below these sizes: all of them in order if there are at most `limit`, or else
/// `limit` random ones.
pub(super) fn tuples(sizes: &[usize], limit: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    let nth = |mut number: usize| {
        let digit = |&size: &usize| {
            let digit = number % size;
            number /= size;
            digit
        };
        sizes.iter().map(digit).collect()
    };
    match product(sizes.iter().copied()) {
        count if count <= limit => (0..count).map(nth).collect(),
        _ => (0..limit).map(|_| sizes.iter().map(|&size| rng.usize(..size)).collect()).collect(),
    }
}

pub(super) fn product(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.fold(1, usize::saturating_mul)
}

/// The values of one type that are most likely to break a rule.
pub(super) struct Samples {
    ty: ScalarType,
    /// Boundary values. The first [`CORNERS`], such as 0, 1 and -1, are tried in every combination.
    edges: Vec<Scalar>,
}

const CORNERS: usize = 7;

impl Samples {
    /// `literals` are the numbers that the rule itself mentions.
    pub(super) fn new(ty: ScalarType, literals: &[Scalar]) -> Self {
        let literals = literals.iter().filter_map(|literal| literal.convert_exactly(ty));
        let literals = literals.flat_map(|literal| neighbours(&literal));
        let edges: IndexSet<Scalar> = match ty {
            ScalarType::Int(width) => int_edges(width).map(Scalar::Int).chain(literals).collect(),
            ScalarType::Float(format) => {
                float_edges(format).map(Scalar::Float).chain(literals).collect()
            }
        };
        Self { ty, edges: edges.into_iter().map(quiet).collect() }
    }

    /// The values to try for a constant: all at up to 8 bits, or else the edges and a few others.
    pub(super) fn constants(&self, rng: &mut Rng) -> Vec<Scalar> {
        let others: Vec<Scalar> = match self.count() {
            count @ ..=256 => (0..count).map(|index| self.nth(index)).collect(),
            _ => (0..8).map(|_| self.random(rng)).collect(),
        };
        self.edges.iter().cloned().chain(others).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// How many values the type has, or the greatest `usize`.
    fn count(&self) -> usize {
        1usize.checked_shl(self.ty.width()).unwrap_or(usize::MAX)
    }

    fn nth(&self, index: usize) -> Scalar {
        self.with_bits(Int::from_u128(self.ty.width(), index as u128))
    }

    fn with_bits(&self, bits: Int) -> Scalar {
        quiet(Scalar::Int(bits).bitcast(self.ty).expect("the widths are the same"))
    }

    fn random(&self, rng: &mut Rng) -> Scalar {
        let width = self.ty.width();
        let words = (0..width.div_ceil(64)).map(|_| Int::from_u128(width, rng.u64(..).into()));
        let bits = words.fold(Int::new(width, 0), |bits, word| bits.shl(64) | word);
        match self.ty {
            _ if rng.bool() => self.with_bits(bits),
            // Numbers of like size, on which rounding and carries show.
            ScalarType::Int(_) => bits.shr_signed(rng.u32(..width)).into(),
            ScalarType::Float(format) => Float::from_f64(format, rng.f64() * 16.0 - 8.0).into(),
        }
    }

    /// A corner, an edge, a random value, or one at or beside one of `related`.
    fn pick<'a>(&self, related: impl Iterator<Item = &'a Scalar>, rng: &mut Rng) -> Scalar {
        let edges = match rng.u8(..8) {
            0 | 1 => &self.edges[..CORNERS.min(self.edges.len())],
            2 | 3 => &self.edges[..],
            4 | 5 => return self.random(rng),
            _ => {
                let related: Vec<&Scalar> = related.filter(|value| value.ty() == self.ty).collect();
                &rng.choice(related).map_or_else(|| vec![self.random(rng)], neighbours)
            }
        };
        edges[rng.usize(..edges.len())].clone()
    }
}

/// Values for some variables: all combinations if there are at most `limit`. Otherwise `limit` of
/// them, which start with the corners, and of which some lie beside the rule's `constants`.
pub(super) fn inputs(
    variables: &[&Samples],
    constants: &[Scalar],
    limit: usize,
    rng: &mut Rng,
) -> Vec<Vec<Scalar>> {
    let counts: Vec<usize> = variables.iter().map(|samples| samples.count()).collect();
    let rows = |tuples: Vec<Vec<usize>>, value: fn(&Samples, usize) -> Scalar| {
        let row =
            |tuple: Vec<usize>| variables.iter().zip(tuple).map(|(it, i)| value(it, i)).collect();
        tuples.into_iter().map(row).collect::<Vec<Vec<Scalar>>>()
    };
    if product(counts.iter().copied()) <= limit {
        return rows(tuples(&counts, limit, rng), Samples::nth);
    }
    let corners: Vec<usize> = variables.iter().map(|it| it.edges.len().min(CORNERS)).collect();
    let mut rows = rows(tuples(&corners, limit / 2, rng), |it, index| it.edges[index].clone());
    while rows.len() < limit {
        let mut row = Vec::new();
        for samples in variables {
            row.push(samples.pick(row.iter().chain(constants), rng));
        }
        rows.push(row);
    }
    rows
}

fn int_edges(width: u32) -> impl Iterator<Item = Int> {
    let int = move |value| Int::new(width, value);
    let (min, max) = (Int::signed_min(width), Int::signed_max(width));
    let corners = [int(0), int(1), int(-1), min, max, int(2), int(width.into())];
    let exponents =
        [4, 5, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, width / 2, width.saturating_sub(2)];
    let powers = exponents.map(|exponent| int(1).shl(exponent));
    let centres = [int(width.into()), int((width / 2).into()), Int::signed_min(width)];
    let around = centres.into_iter().chain(powers).flat_map(|n| [&n - 1, &n + 1, -&n, n]);
    corners.into_iter().chain((-4..=10).map(int)).chain(around)
}

fn float_edges(format: Format) -> impl Iterator<Item = Float> {
    let float = move |value| Float::from_f64(format, value);
    let bits = move |bits| Float::from_bits(format, bits);
    let corners = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(float);
    let plain = [2.0, 0.5, 3.0, 4.0, 0.25, 1.5, 2.5, 0.1, 10.0, 255.0, 256.0, 1e10].map(float);
    let least_normal = 1 << (format.precision() - 1);
    let extremes = [1, least_normal, float(f64::INFINITY).to_bits() - 1, float(1.0).to_bits() + 1];
    let last_odd = float(2f64.powi(format.precision() as i32) - 1.0);
    let positive = plain.into_iter().chain(extremes.map(bits)).chain([last_odd]);
    corners.into_iter().chain(positive.flat_map(|value| [value, -value]))
}

/// A value, the two beside it, and its negation.
fn neighbours(value: &Scalar) -> Vec<Scalar> {
    match value {
        Scalar::Int(n) => [n.clone(), n - 1, n + 1, -n].map(Scalar::Int).into(),
        Scalar::Float(x) => {
            let step = |by| Float::from_bits(x.format(), x.to_bits().wrapping_add_signed(by));
            [*x, step(-1), step(1), -*x].map(|it| quiet(it.into())).into()
        }
    }
}

/// All NaNs count as one, so the usual quiet one stands for them.
fn quiet(value: Scalar) -> Scalar {
    match value {
        Scalar::Float(x) if x.is_nan() => x.with_value(f64::NAN).copy_sign(x).into(),
        _ => value,
    }
}
