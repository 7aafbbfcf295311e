//! Turns the HCL parser's tree into checked nodes. Every name, function, arity and literal pattern
//! is settled here, so evaluation never meets an unknown one.

mod pass;
mod template;
mod traversal;

pub use pass::SyntaxError;
