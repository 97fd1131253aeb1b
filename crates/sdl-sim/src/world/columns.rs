//! Flattens a record into the columns of a data file.

use crate::{Value, View};

#[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
impl View<'_> {
    /// A record as the columns of a table. A vector `pos` gives `pos_x`, `pos_y` and `pos_z`, and an object its name.
    pub fn columns(&self, record: &Value) -> Vec<(String, Value)> {
        let mut columns = Vec::new();
        self.add_columns("", record, &mut columns);
        columns
    }

    fn add_columns(&self, name: &str, value: &Value, columns: &mut Vec<(String, Value)>) {
        let name_of = |part: &str| if name.is_empty() { part.to_owned() } else { format!("{name}_{part}") };
        match value {
            Value::Record(fields) => {
                for (field, value) in fields.iter() {
                    self.add_columns(&name_of(field), value, columns);
                }
            }
            Value::Vector(vector, _) => {
                columns.push((name_of("x"), Value::Float(vector.x)));
                columns.push((name_of("y"), Value::Float(vector.y)));
                columns.push((name_of("z"), Value::Float(vector.z)));
            }
            Value::Int(_)
            | Value::Float(_)
            | Value::Quantity(..)
            | Value::Bool(_)
            | Value::String(_)
            | Value::List(_)
            | Value::Map(_)
            | Value::Handle(_)
            | Value::Task(_)
            | Value::None => columns.push((name.into(), self.with_names(value))),
        }
    }

    /// A value with each object in it replaced by that object's name.
    fn with_names(&self, value: &Value) -> Value {
        match value {
            Value::Handle(object) => self.name(*object).into(),
            Value::List(items) => Value::List(items.iter().map(|item| self.with_names(item)).collect()),
            Value::Map(entries) => {
                Value::Map(entries.iter().map(|(key, value)| (self.with_names(key), self.with_names(value))).collect())
            }
            Value::Record(fields) => {
                Value::Record(Box::new(fields.iter().map(|(name, field)| (name, self.with_names(field))).collect()))
            }
            Value::Int(_) | Value::Float(_) | Value::Quantity(..) | Value::Bool(_) | Value::String(_) => value.clone(),
            Value::Vector(..) | Value::Task(_) | Value::None => value.clone(),
        }
    }
}
