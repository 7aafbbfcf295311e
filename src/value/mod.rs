//! The values that expressions compute with.

mod convert;
mod data;
mod json;
mod number;
mod origin;
mod sets;
mod show;
mod withheld;

pub use data::{Data, Type, Value, Withheld};
pub use number::{Number, with_point};
pub use origin::Origin;
pub use show::MASK;
