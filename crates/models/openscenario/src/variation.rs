//! Reads a `ParameterValueDistribution`, which gives the values that a sweep takes a scenario's parameters through.

mod stochastic;
mod values;

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use sdl::{Fault, Field, Value};
use sdl_xml::{Attribute, Document, Element};

use values::{number, value_of_number, value_of_text};

/// Of one distribution. A sweep holds them all in memory, and has the same limit for the values of one `param`.
const MOST_CASES: usize = 1_000_000;

/// Of all distributions of a file together, since each case may have many parameters.
const MOST_VALUES: usize = 10_000_000;

/// A range includes its upper limit if rounding has left that short of a whole step by no more than this share of one.
const STEP_TOLERANCE: f64 = 1e-9;

/// A variation file, of which only the XML has been checked.
pub struct VariationFile {
    document: Document,
}

/// Parameters that change together. Each has an entry for each case, which is `None` where it keeps its default.
pub type Axis = Vec<(String, Vec<Option<Value>>)>;

/// What is wrong with a variation file, and at which of its bytes.
pub struct Problem {
    pub at: Range<usize>,
    pub fault: Fault,
}

/// Finds a `param` of the scenario by its name.
type FindParam<'a> = dyn Fn(&str) -> Result<&'a Field, Fault> + 'a;

impl VariationFile {
    /// Gives `None` for a file of another kind, such as a scenario or a catalog.
    pub fn parse(text: &str) -> Result<Option<Self>, Problem> {
        // Whatever is wrong with a scenario's XML is for its importer to report.
        if !text.contains("<ParameterValueDistribution") {
            return Ok(None);
        }
        let document = sdl_xml::parse(text).map_err(|error| Problem::new(error.range(), error.to_string()))?;
        Ok(document.root().child("ParameterValueDistribution").is_some().then_some(Self { document }))
    }

    /// The path of the scenario as it is written, with its bytes.
    pub fn scenario(&self) -> Result<(&str, Range<usize>), Problem> {
        let path = attribute(child(self.distribution()?, "ScenarioFile")?, "filepath")?;
        Ok((path.value(), path.value_range()))
    }

    /// The axes of the grid, in the order of the file. All draws of a stochastic file make one axis.
    pub fn axes<'a>(&self, find_param: &FindParam<'a>) -> Result<Vec<Axis>, Problem> {
        let distribution = self.distribution()?;
        let all = children(distribution, &["ScenarioFile", "Deterministic", "Stochastic"])?;
        let kinds: Vec<_> = all.into_iter().filter(|element| element.name() != "ScenarioFile").collect();
        let mut reader = Reader { find_param, varied: IndexSet::new(), value_count: 0 };
        match kinds[..] {
            [kind] if kind.name() == "Stochastic" => Ok(vec![reader.stochastic(kind)?]),
            [kind] => reader.deterministic(kind),
            _ => Err(Problem::of(distribution, "needs either one `Deterministic` or one `Stochastic`")),
        }
    }

    fn distribution(&self) -> Result<Element<'_>, Problem> {
        child(self.document.root(), "ParameterValueDistribution")
    }
}

struct Reader<'r, 'a> {
    find_param: &'r FindParam<'a>,
    /// The names of the parameters that have a distribution so far.
    varied: IndexSet<&'a str>,
    value_count: usize,
}

impl<'a> Reader<'_, 'a> {
    fn deterministic(&mut self, deterministic: Element) -> Result<Vec<Axis>, Problem> {
        const SINGLE: &str = "DeterministicSingleParameterDistribution";
        let mut axes = Vec::new();
        for element in children(deterministic, &[SINGLE, "DeterministicMultiParameterDistribution"])? {
            axes.push(if element.name() == SINGLE { self.single(element)? } else { self.value_sets(element)? });
        }
        Ok(axes)
    }

    fn single(&mut self, single: Element) -> Result<Axis, Problem> {
        let field = self.claim_param(attribute(single, "parameterName")?)?;
        let kind = only_child(single, &["DistributionSet", "DistributionRange"])?;
        let values = if kind.name() == "DistributionSet" { self.set(kind, field)? } else { self.range(kind, field)? };
        Ok(vec![(field.name().to_owned(), values)])
    }

    fn set(&mut self, set: Element, field: &Field) -> Result<Vec<Option<Value>>, Problem> {
        let elements = some_children(set, "Element")?;
        self.make_room(elements.len(), set)?;
        elements.into_iter().map(|element| value_of_text(attribute(element, "value")?, field).map(Some)).collect()
    }

    fn range(&mut self, range: Element, field: &Field) -> Result<Vec<Option<Value>>, Problem> {
        let (low, high) = limits(only_child(range, &["Range"])?)?;
        let step_width = attribute(range, "stepWidth")?;
        let step = number(step_width)?;
        if step <= 0.0 && low < high {
            return Err(Problem::new(step_width.range(), format!("`stepWidth` must be above 0, but is {step}")));
        }
        let steps = if low < high { ((high - low) / step + STEP_TOLERANCE).floor() } else { 0.0 };
        let count = (steps + 1.0) as usize;
        self.make_room(count, range)?;
        let scale = low.abs().max(high.abs());
        let numbers = (0..count).map(|index| tidied(low + step * index as f64, scale).clamp(low, high));
        numbers.map(|number| value_of_number(number, field, range.name_range()).map(Some)).collect()
    }

    fn value_sets(&mut self, multi: Element) -> Result<Axis, Problem> {
        let distribution = only_child(multi, &["ValueSetDistribution"])?;
        let sets = some_children(distribution, "ParameterValueSet")?;
        let mut columns: IndexMap<String, (&Field, Vec<Option<Value>>)> = IndexMap::new();
        for (index, &set) in sets.iter().enumerate() {
            for assignment in some_children(set, "ParameterAssignment")? {
                let written = attribute(assignment, "parameterRef")?;
                let name = param_name(written);
                if !columns.contains_key(name) {
                    let field = self.claim_param(written)?;
                    self.make_room(sets.len(), distribution)?;
                    columns.insert(name.to_owned(), (field, vec![None; sets.len()]));
                }
                let (field, values) = &mut columns[name];
                let value = value_of_text(attribute(assignment, "value")?, field)?;
                if values[index].replace(value).is_some() {
                    return Err(Problem::new(written.value_range(), format!("`{name}` is given twice in this set")));
                }
            }
        }
        Ok(columns.into_iter().map(|(name, (_, values))| (name, values)).collect())
    }

    /// Finds the `param` that an attribute names, and refuses one that another distribution has named.
    fn claim_param(&mut self, written: Attribute) -> Result<&'a Field, Problem> {
        let name = param_name(written);
        let field = (self.find_param)(name).map_err(|fault| Problem::new(written.value_range(), fault))?;
        if !self.varied.insert(field.name()) {
            return Err(Problem::new(written.value_range(), format!("`{name}` has a distribution already")));
        }
        Ok(field)
    }

    /// Counts the values of one parameter against the limits, before they are made.
    fn make_room(&mut self, count: usize, distribution: Element) -> Result<(), Problem> {
        if count > MOST_CASES {
            return Err(Problem::of(distribution, &format!("has more than the limit of {MOST_CASES} values")));
        }
        self.value_count += count;
        if self.value_count > MOST_VALUES {
            return Err(Problem::of(distribution, &format!("takes the file past the limit of {MOST_VALUES} values")));
        }
        Ok(())
    }
}

impl Problem {
    fn new(at: Range<usize>, fault: impl Into<Fault>) -> Self {
        Self { at, fault: fault.into() }
    }

    /// The message is the element's name, and then the complaint.
    fn of(element: Element, complaint: &str) -> Self {
        Self::new(element.name_range(), format!("`{}` {complaint}", element.name()))
    }
}

/// Files of version 1.0 write a `$` in front of the name.
fn param_name(written: Attribute<'_>) -> &str {
    written.value().strip_prefix('$').unwrap_or(written.value())
}

/// The lower and the upper limit of a `Range`.
fn limits(range: Element) -> Result<(f64, f64), Problem> {
    let low = number(attribute(range, "lowerLimit")?)?;
    let high = number(attribute(range, "upperLimit")?)?;
    if low > high {
        return Err(Problem::of(range, &format!("has its lower limit {low} above its upper limit {high}")));
    }
    if !(high - low).is_finite() {
        return Err(Problem::of(range, "is too wide to compute with"));
    }
    Ok((low, high))
}

/// Takes off what rounding has added, so that three steps of 0.1 give 0.3. `scale` is the size of the range's limits.
fn tidied(number: f64, scale: f64) -> f64 {
    let decimals = (13.0 - libm::log10(scale.max(f64::MIN_POSITIVE)).floor()).max(0.0) as usize;
    let short: f64 = format!("{number:.decimals$}").parse().unwrap_or(number);
    // Adding 0 turns -0 into 0.
    if (short - number).abs() <= 4.0 * f64::EPSILON * scale { short + 0.0 } else { number }
}

fn attribute<'d>(element: Element<'d>, name: &str) -> Result<Attribute<'d>, Problem> {
    element.attribute(name).ok_or_else(|| Problem::of(element, &format!("needs the attribute `{name}`")))
}

fn child<'d>(parent: Element<'d>, name: &str) -> Result<Element<'d>, Problem> {
    parent.child(name).ok_or_else(|| Problem::of(parent, &format!("needs a `{name}`")))
}

/// All children, which must have one of these names. To pass over another would silently leave runs out.
fn children<'d>(parent: Element<'d>, names: &[&str]) -> Result<Vec<Element<'d>>, Problem> {
    let Some(stranger) = parent.children().find(|child| !names.contains(&child.name())) else {
        return Ok(parent.children().collect());
    };
    let fault = match stranger.name() {
        "UserDefinedDistribution" => Fault::from("`UserDefinedDistribution` is not supported")
            .hint("its meaning is up to the program that it was written for; list its values in a set"),
        name => Fault::from(format!("`{}` cannot hold a `{name}`", parent.name())).offer(name, names.iter().copied()),
    };
    Err(Problem::new(stranger.name_range(), fault))
}

/// One or more children, which must all have this name.
fn some_children<'d>(parent: Element<'d>, name: &str) -> Result<Vec<Element<'d>>, Problem> {
    let all = children(parent, &[name])?;
    if all.is_empty() { Err(Problem::of(parent, &format!("needs at least one `{name}`"))) } else { Ok(all) }
}

fn only_child<'d>(parent: Element<'d>, names: &[&str]) -> Result<Element<'d>, Problem> {
    match children(parent, names)?[..] {
        [only] => Ok(only),
        _ => Err(Problem::of(parent, &format!("needs exactly one `{}`", names.join("` or `")))),
    }
}
