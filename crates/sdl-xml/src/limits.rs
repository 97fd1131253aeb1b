//! The bounds that keep any file quick to parse and its tree small.

/// The size of the largest file. Every offset then fits in 32 bits.
pub const MAX_BYTES: usize = 128 << 20;

/// The most tags in a file, end tags and comments included. A real map of the largest size has half as many.
pub const MAX_TAGS: usize = 5_000_000;

/// The deepest nesting of elements, so that a reader may recurse over the tree. Real formats have up to 20 levels.
pub const MAX_DEPTH: usize = 100;

/// The most attributes of one element, because the search for a repeated one takes quadratic time.
///
/// [`parse_lenient`](crate::parse_lenient) makes no such search, and has no such limit.
pub const MAX_ATTRIBUTES: usize = 100;
