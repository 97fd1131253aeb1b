//! From an attribute to a value: `$Variable` substitution, then arithmetic, then the type that is wanted.

use sdl::{Fault, Field, Import, Type, Value, Vec3};

use super::arithmetic::evaluate;
use super::document::{Attribute, given_twice};
use crate::Map;

/// In bytes, after substitution. Variables that each name another twice would else grow without bound.
const LONGEST_VALUE: usize = 1000;

/// Of variables that name each other.
const LONGEST_CHAIN: usize = 100;

/// Each with its value, or `None` if its error has been reported.
#[derive(Default)]
pub struct Variables(Map<String, Option<String>>);

impl Variables {
    /// They may name each other in any order.
    pub fn new<'a>(attributes: impl Iterator<Item = &'a Attribute>, import: &mut Import) -> Self {
        let (mut written, mut variables) = (Map::default(), Self::default());
        for attribute in attributes {
            written
                .insert(&*attribute.key, attribute)
                .into_iter()
                .for_each(|_| import.warn(attribute.at.clone(), given_twice(&attribute.key)));
        }
        variables.0.extend(written.keys().map(|&name| (name.to_owned(), None)));
        let mut settled = Map::default();
        written
            .values()
            .for_each(|attribute| variables.settle(attribute, &written, &mut Vec::new(), &mut settled, import));
        variables
    }

    fn settle<'a>(
        &mut self,
        own: &'a Attribute,
        written: &Map<&str, &'a Attribute>,
        chain: &mut Vec<&'a str>,
        settled: &mut Map<&'a str, ()>,
        import: &mut Import,
    ) {
        if let Some(start) = chain.iter().position(|&name| name == own.key) {
            let cycle = format!("these variables form a cycle: {} names {}", chain[start..].join(" names "), own.key);
            return import.error(own.at.clone(), cycle.into());
        }
        if settled.insert(&own.key, ()).is_some() {
            return;
        }
        if chain.len() == LONGEST_CHAIN {
            return import
                .error(own.at.clone(), format!("variables name each other more than {LONGEST_CHAIN} deep").into());
        }
        chain.push(&own.key);
        for named in pieces(&own.value).filter_map(|(_, name)| written.get(name?)) {
            self.settle(named, written, chain, settled, import);
        }
        chain.pop();
        self.0[&own.key] = self.text(own, import);
    }

    /// With its arithmetic evaluated. `None`, here and below, after an error.
    pub fn text(&self, attribute: &Attribute, import: &mut Import) -> Option<String> {
        let text = self.substituted(attribute, import)?;
        // A plain number keeps its digits, in case it is a name.
        let is_arithmetic = text.parse::<f64>().is_err() && text != "pi";
        let number = is_arithmetic.then(|| evaluate(&text)).flatten();
        Some(number.map_or(text, |number| format!("{number:?}").trim_end_matches(".0").into()))
    }

    pub fn value(&self, attribute: &Attribute, field: &Field, import: &mut Import) -> Option<Value> {
        // The vector "0 -1 -2" is no subtraction.
        let read = if matches!(field.ty(), Type::Vector(_)) { Self::substituted } else { Self::text };
        let value = typed(&read(self, attribute, import)?, field.ty())
            .map_err(|fault| fault.within(format_args!("`{}`", attribute.key)));
        value.and_then(|value| field.admit(&value)).map_err(|fault| import.error(attribute.at.clone(), fault)).ok()
    }

    fn substituted(&self, attribute: &Attribute, import: &mut Import) -> Option<String> {
        let (mut text, mut pieces) = (String::new(), pieces(&attribute.value).peekable());
        while let Some((before, name)) = pieces.next() {
            let value = match name.map(|name| (name, self.0.get(name))) {
                None => "",
                Some((_, Some(value))) => value.as_deref()?,
                Some((name, None)) => {
                    let unknown = Fault::from(format!("there is no variable `{name}`"));
                    import.error(attribute.at.clone(), unknown.offer(name, self.0.keys().map(String::as_str)));
                    return None;
                }
            };
            // Or else `$X^2` would be negative for a negative X.
            let is_base = pieces.peek().is_some_and(|(after, _)| after.trim_start().starts_with('^'));
            text.extend(if is_base { [before, "(", value, ")"] } else { [before, value, "", ""] });
            if text.len() > LONGEST_VALUE {
                import.error(
                    attribute.at.clone(),
                    format!("this value is longer than the limit of {LONGEST_VALUE} bytes").into(),
                );
                return None;
            }
        }
        Some(text)
    }
}

/// Plain text, each piece with the name of the `$Variable` or `${Variable}` after it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let variable = text.match_indices('$').find_map(|(at, _)| {
            let after = &text[at + 1..];
            let bare = || {
                after.split_at(after.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(after.len()))
            };
            let (name, after) = after.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or_else(bare);
            (!name.is_empty()).then_some((&text[..at], name, after))
        });
        rest = variable.map(|(.., after)| after);
        Some(variable.map_or((text, None), |(before, name, _)| (before, Some(name))))
    })
}

fn typed(text: &str, ty: &Type) -> Result<Value, Fault> {
    Ok(match ty {
        Type::String => text.into(),
        Type::Bool => match &*text.to_lowercase() {
            "true" | "1" | "yes" | "on" => true.into(),
            "false" | "0" | "no" | "off" => false.into(),
            _ => return Err(format!("expected true or false, found {text:?}").into()),
        },
        Type::Int => match (text.parse::<i64>(), number(text)?) {
            (Ok(integer), _) => integer.into(),
            (_, number) if number as i64 as f64 == number => (number as i64).into(),
            _ => return Err(format!("expected an integer, found {text:?}").into()),
        },
        Type::Vector(_) => {
            // "1,5 -2,5 -3" would else be read as 1, 5 - 2 and 5 - 3.
            let is_number =
                |word: &str| word.replace(',', ".").parse::<f64>().is_ok() && word.trim_matches(',') == word;
            let separators: &[char] =
                if text.contains(' ') && text.split_whitespace().all(is_number) { &[] } else { &[';', ','] };
            let separator = separators.iter().copied().find(|&separator| text.contains(separator)).unwrap_or(' ');
            let parts: Vec<_> = text.split(separator).filter(|part| separator != ' ' || !part.is_empty()).collect();
            let [x, y, z] = parts[..] else {
                let fault = Fault::from(format!(
                    "expected three numbers, as in \"1, 0, 2.5\", found {} in {text:?}",
                    parts.len()
                ));
                return Err(if parts.len() > 3 {
                    fault.hint("a decimal comma parts two numbers here: write a point")
                } else {
                    fault
                });
            };
            Vec3::new(number(x)?, number(y)?, number(z)?).into()
        }
        _ => number(text)?.into(),
    })
}

pub fn number(text: &str) -> Result<f64, Fault> {
    let text = text.trim();
    match (evaluate(text), text.replace(',', ".")) {
        (Some(number), _) if number.is_finite() => Ok(number),
        (None, mended) if evaluate(&mended).is_some() => Err(Fault::from(format!("{text:?} has a decimal comma"))
            .hint("write decimals with a point, and no separator of thousands")),
        _ if Value::quantity(text).is_ok() => {
            Err(Fault::from(format!("expected a number, found {text:?}")).hint("numbers are in SI here, with no unit"))
        }
        _ => Err(format!("expected a finite number, found {text:?}").into()),
    }
}
