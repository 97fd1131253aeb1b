//! How far a script may go before it is stopped.

/// The bounds on a script. Passing one is an error that names it, and never a crash or a hang.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// How deep brackets, blocks, chains of operators and types may nest.
    pub nesting: usize,
    /// How deep calls may nest.
    pub calls: u32,
    /// The size of one source file, in bytes.
    pub source_bytes: usize,
    /// How many objects may live at once.
    pub objects: usize,
    /// How many tasks and monitors may live at once.
    pub tasks: usize,
    /// The size of all strings and lists together, and of what any object or task has over 256 bytes.
    pub memory_bytes: usize,
    /// The loop turns and calls of one instant, and of one object's step. Slow operations and long code count as more.
    pub budget: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            // Far more than people write, and little enough for every stage to recurse over.
            nesting: 200,
            // Stops a runaway recursion while its frames are still small.
            calls: 10_000,
            // A million `create` lines fit, and places in the text fit in 32 bits.
            source_bytes: 64 << 20,
            // Each of these three is a gigabyte or two, which an ordinary machine survives.
            objects: 10_000_000,
            tasks: 10_000_000,
            memory_bytes: 1 << 30,
            // A loop that never waits uses this up within seconds.
            budget: 250_000_000,
        }
    }
}
