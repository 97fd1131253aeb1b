//! What the command and the Python package need of sweeps beyond the API. `sdl-lang` does not export it.

pub use crate::sweep::cases::vary_cases;
pub use crate::sweep::failure_share::{FailureShare, FailureShares};
pub use crate::sweep::redraw::senseless_point;
pub use crate::sweep::resume::{Kept, KeptRow, cell_texts, continue_table, csv_line, read_kept_rows};
pub use sdl::internal::read_cases;
