//! Numbers as the engines have them: binary floating point with 512 bits, which holds every whole
//! number of up to 154 digits.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, FpResult, Repr};
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use regex::regex;

type Float = FBig<HalfEven, 2>;

const BITS: usize = 512;
/// No two numbers share more decimal digits.
const MOST_DIGITS: usize = 156;
/// A submission may be the source of a number, and each is spelled in full. So none has more places
/// than this before its point, or zeros after it.
const MOST_PLACES: usize = 1000;

/// Finite, and never a negative zero.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Number(Stored);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Stored {
    /// Every number that fits is held so.
    Small(i64),
    Other(Arc<Float>),
}

impl Number {
    /// From decimal digits, with any sign, point and exponent.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(small.into());
        }
        let form = regex!(r"^([-+]?)([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]+))?$");
        let parts = form
            .captures(text)
            .filter(|it| it[0].len() <= 2 * MOST_PLACES)?;
        let digits = format!("{}{}{}", &parts[1], &parts[2], &parts[3]);
        let exponent: i32 = parts.get(4).map_or("0", |it| it.as_str()).parse().ok()?;
        Self::scaled(
            digits.parse().ok()?,
            exponent as isize - parts[3].len() as isize,
        )
    }

    /// `digits` times a power of ten.
    fn scaled(digits: IBig, power: isize) -> Option<Self> {
        if power.unsigned_abs() > 3 * MOST_PLACES {
            return None;
        }
        let (above, below) = ratio(10, power);
        let exact = |whole: IBig| Repr::<2>::new(whole, 0);
        Self::rounded(context().div(&exact(digits * above), &exact(below.into())))
    }

    pub fn from_whole(whole: IBig) -> Option<Self> {
        Self::of(context().convert_int(whole).value())
    }

    fn rounded(result: FpResult<Float>) -> Option<Self> {
        let (digits, exponent) = result.ok()?.value().into_repr().into_parts();
        Self::of(context().convert_int(digits).value() << exponent)
    }

    fn of(float: Float) -> Option<Self> {
        let (digits, exponent) = (float.repr().significand(), float.repr().exponent());
        if digits.is_zero() {
            return Some(0.into());
        }
        let magnitude = digits.unsigned_abs().bit_len() as isize + exponent;
        if magnitude.unsigned_abs() > MOST_PLACES * 10 / 3 {
            return None;
        }
        let small = usize::try_from(exponent)
            .ok()
            .and_then(|it| i64::try_from(digits << it).ok());
        Some(small.map_or_else(|| Self(Stored::Other(Arc::new(float))), Self::from))
    }

    fn exact(&self) -> Repr<2> {
        match &self.0 {
            Stored::Small(small) => Repr::new((*small).into(), 0),
            Stored::Other(float) => float.repr().clone(),
        }
    }

    pub fn small(&self) -> Option<i64> {
        match self.0 {
            Stored::Small(small) => Some(small),
            Stored::Other(_) => None,
        }
    }

    /// `None` if it has a fraction.
    pub fn whole(&self) -> Option<IBig> {
        let exact = self.exact();
        exact.is_int().then(|| exact.to_int().value())
    }

    pub fn without_fraction(&self) -> Self {
        Self::from_whole(self.exact().to_int().value()).unwrap_or(self.clone())
    }

    pub fn is_negative(&self) -> bool {
        *self < Self::from(0)
    }

    /// Without its sign.
    pub fn size(&self) -> Self {
        let opposite = self.is_negative().then(|| Self::from(0).minus(self));
        opposite.flatten().unwrap_or(self.clone())
    }

    // Each of these is `None` if the result is out of range.

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::rounded(unlimited().add(&self.exact(), &other.exact()))
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        Self::rounded(unlimited().sub(&self.exact(), &other.exact()))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        Self::rounded(context().mul(&self.exact(), &other.exact()))
    }

    pub fn over(&self, other: &Self) -> Option<Self> {
        if other.small() == Some(0) {
            return None;
        }
        Self::rounded(context().div(&self.exact(), &other.exact()))
    }

    pub fn remainder(&self, other: &Self) -> Option<Self> {
        let times = Self::from_whole(self.over(other)?.exact().to_int().value())?;
        self.minus(&other.times(&times)?)
    }

    /// Its size in units of ten to the `power`, rounded half to even.
    pub fn in_units(&self, power: isize) -> UBig {
        let exact = self.exact();
        let (twos, tens) = (ratio(2, exact.exponent()), ratio(10, power));
        let divisor = twos.1 * tens.0;
        let (units, rest) =
            (exact.significand().unsigned_abs() * twos.0 * tens.1).div_rem(&divisor);
        let is_nearer_next = match (rest << 1).cmp(&divisor) {
            Ordering::Equal => units.bit(0),
            order => order.is_gt(),
        };
        units + u8::from(is_nearer_next)
    }

    /// Its first `count` digits, rounded, and the power of ten of the first.
    pub fn leading_digits(&self, count: usize) -> (String, isize) {
        let exact = self.exact();
        if exact.significand().is_zero() {
            return ("0".repeat(count), 0);
        }
        let bits = exact.significand().unsigned_abs().bit_len() as isize + exact.exponent();
        // This is never above the true power.
        let mut power = ((bits - 1) as f64 * std::f64::consts::LOG10_2).floor() as isize;
        loop {
            let digits = self.in_units(power + 1 - count as isize).to_string();
            if digits.len() <= count {
                return (digits, power);
            }
            power += 1;
        }
    }

    /// The same, with the fewest digits that tell it from every other number.
    pub fn shortest_digits(&self) -> (String, isize) {
        let size = Some(self.size());
        let is_too_few = |count: &usize| {
            let (digits, power) = self.leading_digits(*count);
            let read = |digits| Self::scaled(digits, power + 1 - *count as isize);
            digits.parse().ok().and_then(read) != size
        };
        let counts = Vec::from_iter(1..=MOST_DIGITS);
        self.leading_digits(counts.partition_point(is_too_few) + 1)
    }
}

fn context() -> Context<HalfEven> {
    Context::new(BITS)
}

/// For sums, in which the crate may keep a bit more than it is asked to.
fn unlimited() -> Context<HalfEven> {
    Context::new(0)
}

/// A power of `base` as a numerator and a denominator.
fn ratio(base: u8, power: isize) -> (UBig, UBig) {
    let raised = UBig::from(base).pow(power.unsigned_abs());
    match power {
        0.. => (raised, UBig::ONE),
        _ => (UBig::ONE, raised),
    }
}

/// Digits without an exponent, given the power of ten of the first.
pub fn with_point(digits: &str, power: isize) -> String {
    match usize::try_from(power) {
        Err(_) => format!("0.{}{digits}", "0".repeat(power.unsigned_abs() - 1)),
        Ok(last) if last + 1 >= digits.len() => format!("{digits:0<0$}", last + 1),
        Ok(last) => format!("{}.{}", &digits[..=last], &digits[last + 1..]),
    }
}

impl From<i64> for Number {
    fn from(small: i64) -> Self {
        Self(Stored::Small(small))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.small(), other.small()) {
            (Some(one), Some(other)) => one.cmp(&other),
            _ => self.exact().cmp(&other.exact()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(small) = self.small() {
            return small.fmt(f);
        }
        let (digits, power) = self.shortest_digits();
        let sign = if self.is_negative() { "-" } else { "" };
        write!(f, "{sign}{}", with_point(&digits, power))
    }
}
