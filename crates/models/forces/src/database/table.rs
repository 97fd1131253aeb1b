//! A table of values by object type, such as the priority of each kind of target.

use sdl::{Fault, Type, Value};

use super::{best_match, parameter};
use crate::entity_type::Pattern;

pub struct Table {
    /// They are sorted by pattern, as the search for the best match needs them.
    rows: Vec<(Pattern, Value)>,
}

impl Table {
    pub fn new(rows: impl IntoIterator<Item = (Pattern, Value)>) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|(pattern, _)| *pattern);
        Self { rows }
    }

    /// The value of the row that matches an object type best.
    pub fn get(&self, ty: Pattern) -> Option<&Value> {
        let (_, value) = best_match::matches(&self.rows, &|(pattern, _)| *pattern, ty).next()?;
        Some(value)
    }
}

/// The type of a table once it has this value too. Integers among floats count as floats.
pub fn type_with(earlier: Option<&Type>, value: &Value, table_name: &str) -> Result<Type, Fault> {
    let own = parameter::type_of(value)?;
    let Some(earlier) = earlier else { return Ok(own) };
    let is_plain_number = |ty: &Type| *ty == Type::Int || *ty == Type::FLOAT;
    if own == *earlier {
        Ok(own)
    } else if is_plain_number(&own) && is_plain_number(earlier) {
        Ok(Type::FLOAT)
    } else {
        let fault = Fault::from(format!("the table `{table_name}` holds `{earlier}`, but is given {value}"));
        Err(fault.hint("all tables of one name hold one type, in every entry"))
    }
}
