//! What an engine stores, and what that tells: states, their locks, and saved plans.

pub mod inventory;
pub mod lock;
pub mod provenance;
pub mod saved_plan;
pub mod secrets;
pub mod state;
mod wire;
pub mod writer;
