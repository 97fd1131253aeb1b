//! Parameters, expressions, constraints and variables.

use super::maps;
use super::scenario::*;
use super::xml::*;

#[test]
fn set_reaches_each_type_and_what_is_computed_from_it() {
    let parameters = [
        parameter("fast", "double", "5"),
        parameter("twice", "double", "${$fast * 2}"),
        parameter("lanes", "int", "1"),
        parameter("wet", "boolean", "false"),
        parameter("title", "string", "a"),
    ];
    let ego = teleport("<LanePosition roadId='1' laneId='${-$lanes}' s='50'/>") + &speed("$twice", 0);
    let scenario = Scenario { parameters: parameters.concat(), ego, ..Scenario::new() };
    let script = "print(Ego.speed, Ego.position.y, wet, title); stop;";
    scenario.run(script, "").prints("10 m/s -2 m false a\n");
    scenario.run(script, "--set fast=7 --set lanes=2 --set wet=true --set title=b").prints("14 m/s -6 m true b\n");
    scenario.run(script, "--set twice=3").prints("3 m/s -2 m false a\n");
}

#[test]
fn a_parameter_picks_the_map_or_an_entry() {
    let scenario = Scenario {
        parameters: parameter("roads", "string", "map.xodr") + &parameter("model", "string", "short"),
        entities: nest("ScenarioObject name='Third'", "<CatalogReference catalogName='Parts' entryName='$model'/>"),
        catalog: car("short") + &car("long").replace("length='4'", "length='9'"),
        ..Scenario::new()
    };
    let folder = scenario.folder();
    folder.write("test.xosc", &scenario.text().replace("filepath='map.xodr'", "filepath='$roads'"));
    folder.write("ring.xodr", &maps::ring());
    folder.write(
        "test.sdl",
        r#"use "test.xosc"; print(find(Vehicle, "Third").size.x, find(Vehicle, "Ego").heading > 0.4 rad); stop;"#,
    );
    folder.sdl("run test.sdl").prints("4 m false\n");
    folder.sdl("run test.sdl --set model=long --set roads=ring.xodr").prints("9 m true\n");
    folder.sdl("run test.sdl --set model=lonk").tells("`long`");
}

#[test]
fn groups_of_constraints_are_alternatives() {
    let rule = |rule, value| format!("<ValueConstraint rule='{rule}' value='{value}'/>");
    let groups = nest("ConstraintGroup", &(rule("greaterThan", 1) + &rule("lessOrEqual", 3)))
        + &nest("ConstraintGroup", &rule("equalTo", 9));
    let parameters = nest("ParameterDeclaration name='room' parameterType='double' value='2'", &groups);
    let scenario = Scenario { parameters, ..Scenario::new() };
    scenario.run("stop;", "--set room=3").exits(0);
    scenario.run("stop;", "--set room=9").exits(0);
    scenario.run("stop;", "--set room=1").tells("room must be > 1 and <= 3, or == 9, and is 1");
}

/// `$n` is the whole number -7, and `$x` is 2.5.
#[track_caller]
fn evaluates(ty: &str, cases: &[(&str, f64)]) {
    let mut parameters = parameter("n", "int", "-7") + &parameter("x", "double", "2.5");
    let names: Vec<_> = (0..cases.len()).map(|index| format!("result{index}")).collect();
    for (name, (expression, _)) in names.iter().zip(cases) {
        parameters += &parameter(name, ty, &format!("${{{expression}}}"));
    }
    let checks: Vec<_> = names.iter().zip(cases).map(|(name, (_, value))| (0.0, name.as_str(), *value)).collect();
    Scenario { parameters, ..Scenario::new() }.shows(&checks);
}

#[test]
fn operators_bind_as_the_standard_says() {
    evaluates("double", &[("1 + 2 * 3", 7.0), ("10 - (4 - 3)", 9.0), ("8 / (4 / 2)", 4.0), ("$n / 2", -3.5)]);
    evaluates("double", &[("--$x", 2.5), ("2 - -$x", 4.5), ("-$x * -2", 5.0), ("1e2 + .5", 100.5)]);
    evaluates("double", &[("$n % 3", -1.0), ("7 % -3", 1.0), ("$n % $x", -2.0), ("12 / (7 % 4)", 4.0)]);
}

#[test]
fn functions_take_whole_numbers_and_others() {
    evaluates("double", &[("min($n, $x)", -7.0), ("max(1, $x)", 2.5), ("sign($n) * $x", -2.5), ("abs($n)", 7.0)]);
    evaluates("double", &[("round($x)", 3.0), ("round($n)", -7.0), ("floor(-$x)", -3.0), ("ceil($x) / 2", 1.5)]);
    evaluates("double", &[("sqrt(16)", 4.0), ("cos(0) + sin($x - $x)", 1.0), ("2 / acos(0)", 1.273)]);
    evaluates("int", &[("$n * 2", -14.0), ("max($n, 2)", 2.0), ("$n % 4", -3.0), ("8 / 2", 4.0), ("pow(2, 3)", 8.0)]);
}

#[test]
fn powers_take_any_exponent() {
    evaluates("double", &[("pow(2, -1)", 0.5), ("pow($n, 2)", 49.0), ("-pow(2, 2)", -4.0), ("pow(4, $x)", 32.0)]);
    evaluates("double", &[("pow(2, $n) * 128", 1.0), ("pow(10, 20) / 1e20", 1.0), ("pow(pow(2, 3), 2)", 64.0)]);
}

#[test]
fn large_products_do_not_overflow() {
    evaluates("double", &[("1000000000 * 1000000000 * 1000000000 / 1e27", 1.0)]);
}

#[test]
fn booleans_combine() {
    let parameters = parameter("yes", "boolean", "true")
        + &parameter("one", "boolean", "${$yes or $yes and false}")
        + &parameter("two", "boolean", "${not $yes and false}")
        + &parameter("three", "boolean", "${not (not $yes or false)}");
    Scenario { parameters, ..Scenario::new() }.run("print(one, two, three); stop;", "").prints("true false true\n");
}

#[test]
fn actions_change_variables_and_parameters() {
    let change = |content| nest("GlobalAction/ParameterAction parameterRef='level'", content);
    let events = event("set", &from(1), &change("<SetAction value='3'/>"))
        + &event(
            "scale",
            &from(2),
            &change("<ModifyAction><Rule><MultiplyByValue value='1.5'/></Rule></ModifyAction>"),
        );
    let scenario = Scenario { parameters: parameter("level", "double", "1"), ..Scenario::new() }.events("Ego", &events);
    scenario.fires(&by_value("<ParameterCondition parameterRef='level' rule='equalTo' value='4.5'/>"), Some(2.0));
    let counted = by_value("<VariableCondition variableRef='tally' rule='greaterThan' value='0'/>");
    let scenario = Scenario::new().doing(&count()).events("Ego", &event("then", &counted, &speed(3, 0)));
    scenario.shows(&[(0.5, SPEED, 10.0), (1.5, SPEED, 3.0)]);
}
