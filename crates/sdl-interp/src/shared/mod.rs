//! Collections whose copies share most of their memory.
//!
//! Each input of a run changes a copy of its program, so that a refusal leaves nothing behind. With plain collections,
//! an input would cost as much as all the inputs before it.

mod list;
mod map;

pub use list::SharedList;
pub use map::SharedMap;
