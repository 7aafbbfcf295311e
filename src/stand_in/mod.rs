//! Has providers played by the stand-in, which is the crate in `stand-in/`.

mod casting;
mod helper;
mod packs;
mod running;

pub use casting::{Casting, pins_in};
pub use helper::take_over;
pub use packs::{PACKS_FOLDER, Packs};
pub use running::StandIn;
