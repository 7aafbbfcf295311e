//! From verdicts to grades: lateness, adjustments, and where each learner stands.

pub mod clock;
pub mod lateness;
pub mod register;
mod rivals;
pub mod rulings;
pub mod standing;
pub mod term;
