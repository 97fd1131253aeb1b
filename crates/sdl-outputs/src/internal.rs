//! What the command and the Python package need beyond the API. `sdl-lang` does not export it.

pub use crate::junit::{Case, write_junit};
pub use crate::sweep::cases::vary_cases;
pub use crate::sweep::failure_share::{FailureShare, FailureShares};
#[cfg(feature = "viewer")]
pub use crate::sweep::page::{note_found, note_shard};
pub use crate::sweep::redraw::senseless_point;
pub use crate::sweep::resume::{Kept, KeptRow, cell_texts, continue_table, csv_line, read_kept_rows};
pub use crate::sweep::units::{constant_for, use_unit_of};
pub use sdl::internal::read_cases;
