//! Time: the clock, the timer queue, and the step with its queue of requests.

pub mod chunk;
pub mod clock;
pub mod foresight;
pub mod request;
pub mod stepping;
pub mod timers;
