//! Numbers as a spreadsheet writes them, with a point or a comma for decimals and perhaps with groups of thousands.

use crate::Fault;

/// The decimal mark of one file.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Known(char),
    /// No cell tells, so `1,250` may be either. Where commas or tabs part the cells, `1.250` has decimals.
    Unknown {
        trusts_points: bool,
    },
}

impl Mark {
    /// The first cell that can be read in only one way decides.
    pub fn of<'a>(separator: u8, mut cells: impl Iterator<Item = &'a str>) -> Self {
        let telling = cells.find_map(|cell| match ['.', ','].map(|mark| plain(&split(cell).0, mark).is_some()) {
            [true, false] => Some('.'),
            [false, true] => Some(','),
            _ => None,
        });
        telling.map_or(Self::Unknown { trusts_points: separator != b';' }, Self::Known)
    }

    /// Gives the number as a script writes it, and what follows it.
    pub fn read(self, cell: &str) -> Result<(String, &str), Fault> {
        let (digits, unit) = split(cell);
        let number = match (self, ['.', ','].map(|mark| plain(&digits, mark))) {
            (_, [None, None]) => return Err(format!("expected a number, found {cell:?}").into()),
            (Self::Known(mark), [point, comma]) => if mark == '.' { point } else { comma }
                .ok_or_else(|| format!("{cell:?} has another decimal mark than the `{mark}` of an earlier cell"))?,
            (Self::Unknown { trusts_points }, [Some(point), Some(comma)])
                if point != comma && !(trusts_points && digits.contains('.')) =>
            {
                let fault = Fault::from(format!("{cell:?} may be {point} or {comma}, and no other cell tells which"));
                return Err(
                    fault.hint("save the numbers with no separator of thousands, and with other than three decimals")
                );
            }
            (_, [point, comma]) => point.or(comma).unwrap_or_default(),
        };
        Ok((number, unit))
    }
}

fn split(cell: &str) -> (String, &str) {
    let is_exponent = |at: usize| cell[at + 1..].starts_with(|next: char| next.is_ascii_digit() || "+-".contains(next));
    let is_numeric = |&(at, character): &(usize, char)| {
        character.is_ascii_digit()
            || character.is_whitespace()
            || "+-−.,'’".contains(character)
            || ("eE".contains(character) && is_exponent(at))
    };
    let (digits, unit) =
        cell.split_at(cell.char_indices().find(|character| !is_numeric(character)).map_or(cell.len(), |(at, _)| at));
    (digits.trim().replace('−', "-"), unit)
}

/// `None` if it is no number with this decimal mark.
fn plain(digits: &str, mark: char) -> Option<String> {
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let groups: Vec<_> =
        whole.split(|character: char| !character.is_ascii_digit() && !"+-".contains(character)).collect();
    let first = groups[0].trim_start_matches(['+', '-']);
    let is_grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
    let number = groups.concat() + &rest.replacen(mark, ".", 1);
    ((groups.len() == 1 || is_grouped) && number.parse::<f64>().is_ok()).then_some(number)
}
