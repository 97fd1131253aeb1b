"""A generated value of every kind goes from Python into a script and back."""

import random

import pytest
from sdl_lang import Engine

KINDS = ["Int", "Float", "m/s", "Bool", "String", "Vec<m>", "Resource", "Task", "list", "record", "map"]


def any_type(rng, kind, depth):
    """Gives the type's text, and a function that makes a value of it and the script's text for that value."""
    if kind in ("list", "record", "map"):
        inner, make_inner = any_type(rng, rng.choice(KINDS if depth else KINDS[:-3]), depth - 1)

    def number():
        return rng.choice([0.0, -1.5, 1e-300, 1e300, rng.uniform(-10, 10)])

    def make(desk):
        match kind:
            case "Int":
                value = rng.choice([0, -1, 2**63 - 1, rng.randrange(-1000, 1000)])
                return value, str(value)
            case "Float":
                value = number()
                return value, repr(value)
            case "m/s":
                value = number()
                return value, f"{value!r} m/s"
            case "Bool":
                return rng.choice([(True, "true"), (False, "false")])
            case "String":
                value = "".join(rng.choices('a "\\{}\n\0å𐐀', k=rng.randrange(5)))
                return value, '"' + "".join(f"\\u{{{ord(letter):x}}}" for letter in value) + '"'
            case "Vec<m>":
                value = (number(), number(), number())
                return value, "({!r} m, {!r} m, {!r} m)".format(*value)
            case "Resource":
                return rng.choice([(desk, "desk"), (None, "none")])
            case "Task":
                return None, "none"
            case "list":
                items = [make_inner(desk) for _ in range(rng.randrange(4))]
                return [value for value, _ in items], f"[{', '.join(text for _, text in items)}]"
            case "record":
                value, text = make_inner(desk)
                return {"count": 3, "inner": value}, f"{{count = 3, inner = {text}}}"
            case "map":
                # A key that is a record is a tuple in Python.
                cells = {(x, "a"): make_inner(desk) for x in rng.sample(range(9), rng.randrange(4))}
                entries = ", ".join(f'{{x = {x}, y = "{y}"}}: {text}' for (x, y), (_, text) in cells.items())
                return {key: value for key, (value, _) in cells.items()}, f"[{entries or ':'}]"

    if kind == "map":
        return f"[{{x: Int, y: String}}: {inner}]", make
    if kind == "list":
        return f"[{inner}]", make
    if kind == "record":
        return f"{{count: Int, inner: {inner}}}", make
    return kind, make


@pytest.mark.parametrize("kind", KINDS)
def test_a_value_of_every_kind_is_the_same_in_python_and_in_a_script(kind):
    rng = random.Random(1)
    for _ in range(25):
        ty, make = any_type(rng, kind, 2)
        source = f"type Holder {{ param held: {ty}; }} let desk = create Resource();"
        run = Engine().compile("test.sdl", source).start()
        value, text = make(run.eval("desk"))
        holder = run.create("Holder", held=value)
        assert run.eval(f"let written: {ty} = {text}; all(Holder)[0].held == written"), text
        assert repr(holder.held) == repr(run.eval("written")) == repr(value)
