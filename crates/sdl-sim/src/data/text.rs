//! A string that knows how many characters it has.

use std::ops::Deref;

use ecow::EcoString;

/// Up to this many bytes, counting the characters when asked is cheaper than keeping their number.
const SHORT: usize = 128;

/// The string of a [`Datum`](super::Datum). A script may ask for its length in every turn of a loop.
#[derive(Clone, Debug, Default)]
pub struct Text {
    string: EcoString,
    /// It is kept only if the string is not short.
    characters: usize,
}

impl Text {
    #[inline]
    pub fn count_characters(&self) -> usize {
        if self.string.len() > SHORT { self.characters } else { self.string.chars().count() }
    }

    /// Trades its string for another, which saves copying either.
    #[inline]
    pub fn swap(&mut self, other: &mut EcoString) {
        std::mem::swap(&mut self.string, other);
        if self.string.len() > SHORT {
            self.characters = self.string.chars().count();
        }
    }

    #[inline]
    pub fn push_str(&mut self, tail: &str) {
        let was_long = self.string.len() > SHORT;
        self.string.push_str(tail);
        if was_long {
            self.characters += tail.chars().count();
        } else if self.string.len() > SHORT {
            self.characters = self.string.chars().count();
        }
    }
}

impl<T: Into<EcoString>> From<T> for Text {
    #[inline]
    fn from(string: T) -> Self {
        let string = string.into();
        let characters = if string.len() > SHORT { string.chars().count() } else { 0 };
        Self { string, characters }
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.string == other.string
    }
}

impl Deref for Text {
    type Target = EcoString;

    #[inline]
    fn deref(&self) -> &EcoString {
        &self.string
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_follows_a_growing_string() {
        let mut text = Text::default();
        for tail in ["a", "é€", "", "🚗 0123456789"].repeat(SHORT / 4) {
            text.push_str(tail);
            assert_eq!(text.count_characters(), text.chars().count());
            assert_eq!(Text::from(text.as_str()).count_characters(), text.chars().count());
        }
    }
}
