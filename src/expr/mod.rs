//! HCL expressions and templates: parsing, evaluation, and saying why an expectation is false.
//!
//! Evaluation is pure. Names and files come through [`Scope`].

mod dry_run;
mod eval;
mod explain;
mod expression;
mod forms;
mod functions;
mod lab_use;
mod lowering;
mod memo;
mod node;

mod scope;
mod shape;
#[cfg(test)]
mod tests;

pub use dry_run::{DryRun, LabContent};
pub use expression::Expression;
pub use functions::builtin::Builder;
pub use functions::is_built_in;
pub use lab_use::LabUse;
pub use lowering::SyntaxError;
pub use node::Function;
pub use scope::{Names, Scope};
pub use shape::Shape;
