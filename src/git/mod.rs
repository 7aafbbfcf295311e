//! What Git would say about a submission, through libgit2.

mod checkout;
mod gitignore;
mod hand_in;
mod history;
mod refs;
mod safe_copy;

pub use checkout::{Checkout, IgnoreRules};
pub use git2::FileMode;
pub use gitignore::{Gitignore, Rule};
pub use hand_in::{
    BRANCH, HandInCommit, HandedFile, PLACEHOLDER, is_sealed, refs_of_clone, tips_of_clone,
};
pub use history::History;
pub use safe_copy::copy_repository;
