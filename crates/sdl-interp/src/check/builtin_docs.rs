//! What an editor shows for the built-in functions, and for the methods of lists.

/// Each with its parameters and what it gives.
pub const BUILT_IN_DOCS: [(&str, &str, &str); 43] = [
    ("abs", "x", "The size of a number or a quantity."),
    ("min", "a, b", "The smaller of two values, or the smallest of a list."),
    ("max", "a, b", "The larger of two values, or the largest of a list."),
    ("clamp", "x, low, high", "The nearest value to `x` from `low` to `high`."),
    ("floor", "x", "The `Int` at or below a plain number."),
    ("ceil", "x", "The `Int` at or above a plain number."),
    ("round", "x", "The nearest `Int`. Halves go away from zero."),
    ("sqrt", "x", "The square root, which halves a dimension."),
    ("exp", "x", "e to this power."),
    ("ln", "x", "The natural logarithm."),
    ("sin", "angle", "The sine."),
    ("cos", "angle", "The cosine."),
    ("tan", "angle", "The tangent."),
    ("asin", "x", "The angle with this sine."),
    ("acos", "x", "The angle with this cosine."),
    ("atan", "x", "The angle with this tangent."),
    ("atan2", "y, x", "The angle of a direction, anticlockwise from +x."),
    ("norm", "vector", "The length of a vector."),
    ("dot", "a, b", "The scalar product of two vectors."),
    ("len", "list", "The length of a list or a string."),
    ("sum", "list", "The sum of a list."),
    ("mean", "list", "The mean of a list that is not empty."),
    ("any", "list", "Whether one of a list of `Bool`s is true."),
    ("str", "value", "A value as `print` shows it."),
    ("sorted", "list, by", "A list in rising order, or in that of the keys in `by`. Equal ones keep their order."),
    ("uniform", "a, b", "A random value from `a` to `b`, all equally likely."),
    ("normal", "mean, sd", "A normally distributed random value."),
    ("exponential", "mean", "An exponentially distributed random value."),
    ("chance", "p", "True with the probability `p`."),
    ("choose", "list", "A random element."),
    ("shuffled", "list", "A list in a random order."),
    ("all", "Type", "The objects of a type and of those derived from it, in id order."),
    ("nearby", "Type, position, radius", "The objects of a type whose centres are within `radius`, in id order."),
    ("count", "Type", "How many objects of a type there are."),
    ("find", "Type, name", "The object of a type with this name, or `none`."),
    ("cast", "Type, object", "An object as one of this type, or `none`."),
    ("exists", "handle", "Whether an object, a task or a monitor is still there."),
    ("distance", "a, b", "The distance between the centres of two objects."),
    ("print", "values", "Prints its arguments on a line, with spaces between them."),
    ("log", "table, row", "Adds a record, with the time, to a table that `--log` writes."),
    ("push", "element", "Adds an element at the end."),
    ("pop", "", "Takes the last element out, and gives it."),
    ("remove", "index", "Takes an element out, and gives it."),
];

#[test]
fn every_built_in_function_is_described() {
    assert!(BUILT_IN_DOCS.iter().map(|(name, ..)| *name).take(40).eq(super::builtin::BUILT_IN_FUNCTIONS));
}
