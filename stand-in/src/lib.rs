//! A provider that plays any other. It speaks the plugin protocol from a [`Pack`] of the real one's
//! schema and a [`Profile`] of what a schema does not say, and it makes nothing real.
//!
//! It knows schemas, values and profiles, and nothing of labs or of any one cloud.

mod cloud;
mod finding;
mod making;
mod pack;
mod planning;
mod profile;
mod provider;
mod schema;
mod server;
mod shape;
mod templates;
mod validation;
mod value;
mod wire;

pub use pack::Pack;
pub use profile::{Drawn, Profile};
pub use provider::Part;
pub use server::{Director, serve};

/// Every failure here ends as a sentence for a person.
pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;
