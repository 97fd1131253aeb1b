//! OpenSCENARIO's variation files, in `sdl sweep` and `sdl check`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sdl::sweep::Sweep;
use sdl::{Field, Import, Settings, Type, Value, Verdict};
use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;

use crate::harness::{column, engine, numbers};

const SCRIPT: &str = r#"
    param speed = 1.0;
    param twice = 2 * speed;
    param gap = 5 m in 1 m..=9 m;
    param laps = 1;
    param wet = false;
    param lane = "-1";
    log("ends", {is_left = lane == "-4"});
    expect gap > 2 m;
"#;

/// The distributions start in line 4.
fn variation(body: &str) -> String {
    format!(
        "\u{feff}<OpenSCENARIO>\n<ParameterValueDistribution>\n<ScenarioFile filepath='a.sdl'/>\n{body}\n\
         </ParameterValueDistribution></OpenSCENARIO>"
    )
}

fn folder(body: &str) -> Folder {
    Folder::with(&[("a.sdl", SCRIPT), ("v.xosc", &variation(body))])
}

fn sweep(body: &str) -> Outcome {
    folder(body).sdl("sweep v.xosc")
}

fn deterministic(distributions: &[String]) -> String {
    format!("<Deterministic>{}</Deterministic>", distributions.concat())
}

fn single(name: &str, kind: &str) -> String {
    let tag = "DeterministicSingleParameterDistribution";
    format!("<{tag} parameterName='{name}'>{kind}</{tag}>")
}

fn set(name: &str, values: &[&str]) -> String {
    let elements: String = values.iter().map(|value| format!("<Element value='{value}'/>")).collect();
    single(name, &format!("<DistributionSet>{elements}</DistributionSet>"))
}

fn limits(low: f64, high: f64) -> String {
    format!("<Range lowerLimit='{low}' upperLimit='{high}'/>")
}

fn range(name: &str, low: f64, high: f64, step: f64) -> String {
    single(name, &format!("<DistributionRange stepWidth='{step}'>{}</DistributionRange>", limits(low, high)))
}

fn value_sets(sets: &[&[(&str, &str)]]) -> String {
    let mut text = String::from("<DeterministicMultiParameterDistribution><ValueSetDistribution>");
    for set in sets {
        text += "<ParameterValueSet>";
        for (name, value) in *set {
            text += &format!("<ParameterAssignment parameterRef='{name}' value='{value}'/>");
        }
        text += "</ParameterValueSet>";
    }
    text + "</ValueSetDistribution></DeterministicMultiParameterDistribution>"
}

fn stochastic(runs: u64, seed: u64, name: &str, kind: &str) -> String {
    format!(
        "<Stochastic numberOfTestRuns='{runs}' randomSeed='{seed}'>\
         <StochasticDistribution parameterName='{name}'>{kind}</StochasticDistribution></Stochastic>"
    )
}

#[test]
fn sets_make_a_grid_of_values_in_the_types_of_the_params() {
    let folder = folder(&deterministic(&[
        set("gap", &["${6 / 2 - 1.5}", "3"]),
        set("wet", &["1", "false"]),
        set("lane", &["-4"]),
    ]));
    let outcome = folder.sdl("sweep v.xosc --log logs");
    outcome.exits(1).tells("sdl run a.sdl --set 'gap=1.5 m' --set 'wet=true'");
    assert_eq!(numbers(&outcome.stdout, "gap"), [1.5, 1.5, 3.0, 3.0]);
    assert_eq!(column(&outcome.stdout, "wet"), ["true", "false", "true", "false"]);
    assert_eq!(column(&folder.read("logs/ends.csv"), "is_left"), ["true"; 4]);
    assert_eq!(folder.sdl("sweep a.sdl --vary @v.xosc").stdout, outcome.stdout);
    folder.sdl("sweep a.sdl --vary laps=1,2,3 --vary @v.xosc --set speed=2 --seeds 2").tells("24 rows");
    folder.sdl("check v.xosc").exits(0);
}

#[test]
fn a_range_includes_its_upper_limit_and_has_the_values_that_one_would_write() {
    let values = |name, low, high, step| {
        column(&sweep(&deterministic(&[range(name, low, high, step)])).exits(0).stdout, name).join(" ")
    };
    assert_eq!(values("speed", 0.0, 0.3, 0.1), "0.0 0.1 0.2 0.3");
    assert_eq!(values("speed", -0.3, 0.45, 0.1), "-0.3 -0.2 -0.1 0.0 0.1 0.2 0.3 0.4");
    assert_eq!(values("speed", 0.0, 0.0, 0.0), "0.0");
    assert_eq!(values("laps", 10.0, 20.0, 5.0), "10 15 20");
    assert_eq!(values("lane", 1.0, 2.0, 1.0), "1 2");
}

#[test]
fn a_param_that_a_value_set_leaves_out_keeps_its_default() {
    let sets = value_sets(&[&[("speed", "3"), ("laps", "2")], &[("twice", "7")]]);
    let outcome = sweep(&deterministic(&[sets]));
    outcome
        .exits(0)
        .prints("speed,laps,twice,seed,verdict,message,margin\n3.0,2,6.0,0,pass,,3.0\n1.0,1,7.0,0,pass,,3.0\n");
}

#[test]
fn each_stochastic_kind_has_its_mean_and_variance() {
    let bins = format!("<Bin weight='3'>{}</Bin><Bin weight='1'>{}</Bin>", limits(0.0, 1.0), limits(1.0, 2.0));
    let elements = "<Element value='0' weight='1'/><Element value='9' weight='0'/><Element value='4' weight='3'/>";
    let half_normal = limits(0.0, 99.0);
    for (kind, mean, variance) in [
        ("<NormalDistribution expectedValue='5' variance='4'/>".to_owned(), 5.0, 4.0),
        (
            format!("<NormalDistribution expectedValue='0' variance='1'>{half_normal}</NormalDistribution>"),
            0.798,
            0.363,
        ),
        ("<LogNormalDistribution expectedValue='10' variance='4'/>".to_owned(), 10.0, 4.0),
        (format!("<UniformDistribution>{}</UniformDistribution>", limits(2.0, 8.0)), 5.0, 3.0),
        ("<PoissonDistribution expectedValue='3'/>".to_owned(), 3.0, 3.0),
        ("<PoissonDistribution expectedValue='400'/>".to_owned(), 400.0, 400.0),
        (format!("<Histogram>{bins}</Histogram>"), 0.75, 0.271),
        (format!("<ProbabilityDistributionSet>{elements}</ProbabilityDistributionSet>"), 3.0, 3.0),
    ] {
        let drawn = numbers(&sweep(&stochastic(4000, 1, "speed", &kind)).exits(0).stdout, "speed");
        let own_mean = drawn.iter().sum::<f64>() / 4000.0;
        let own_variance = drawn.iter().map(|number| (number - own_mean) * (number - own_mean)).sum::<f64>() / 4000.0;
        assert!((own_mean - mean).abs() < 0.06 * f64::sqrt(variance), "{kind}: {own_mean}");
        assert!((own_variance / variance - 1.0).abs() < 0.1, "{kind}: {own_variance}");
    }
}

#[test]
fn draws_depend_on_the_seed_and_not_on_their_number() {
    let kind = format!("<UniformDistribution>{}</UniformDistribution>", limits(0.0, 1e6));
    let drawn = |runs, seed| column(&sweep(&stochastic(runs, seed, "laps", &kind)).exits(0).stdout, "laps");
    assert_eq!(drawn(3, 7), drawn(5, 7)[..3]);
    assert_ne!(drawn(3, 7), drawn(3, 8));
}

#[test]
fn mistakes_are_refused_at_their_line() {
    let normal =
        format!("<NormalDistribution expectedValue='0' variance='1'>{}</NormalDistribution>", limits(50.0, 51.0));
    let one = |distribution: String| deterministic(&[distribution]);
    for (body, message) in [
        (one(set("sped", &["1"])), "did you mean `speed`?"),
        (one(set("speed", &["fast"])), "`fast` is not a number"),
        (one(set("speed", &["NaN"])), "not a finite number"),
        (one(set("lane", &["$speed"])), "cannot refer to a parameter"),
        (one(set("speed", &["${2 * $laps}"])), "cannot refer to a parameter"),
        (one(set("laps", &["1.5"])), "cannot be 1.5"),
        (one(set("wet", &["yes"])), "takes `true` or `false`"),
        (one(set("gap", &["10"])), "`gap` must be in"),
        (one(set("gap", &[])), "needs at least one `Element`"),
        (one(range("speed", 0.0, 1.0, 0.0)), "must be above 0"),
        (one(range("speed", 2.0, 1.0, 1.0)), "above its upper limit"),
        (one(range("speed", 0.0, 1e6, 1.0)), "the limit of 1000000 values"),
        (one(single("speed", "<UserDefinedDistribution type='x'/>")), "`UserDefinedDistribution` is not supported"),
        (one(single("speed", "<DistributionSett/>")), "did you mean `DistributionSet`?"),
        (one(value_sets(&[&[("laps", "1"), ("laps", "2")]])), "given twice"),
        (deterministic(&[set("laps", &["1"]), set("laps", &["2"])]), "has a distribution already"),
        (stochastic(1_000_001, 0, "speed", &normal), "the limit of 1000000 values"),
        (stochastic(0, 0, "speed", &normal), "at least 1"),
        (stochastic(1, 0, "speed", &normal), "outside its `Range`"),
    ] {
        let folder = folder(&body);
        for command in ["sweep v.xosc", "check v.xosc"] {
            folder.sdl(command).exits(2).prints("").tells("v.xosc:4:").tells(message);
        }
    }
}

#[test]
fn a_variation_file_is_an_input_and_obeys_the_sandbox() {
    let folder = folder(&deterministic(&[set("laps", &["1"])]));
    folder.sdl("sweep v.xosc --csv v.xosc").exits(2).tells("a variation file");
    folder.sdl("sweep a.sdl --vary @v.xosc --csv v.xosc").exits(2).tells("a variation file");
    folder.sdl("sweep v.xosc --set laps=2").exits(2).tells("given values twice");
    folder.sdl("sweep a.sdl --vary @a.sdl").exits(2).tells("is not a variation file");
    folder.sdl("sweep v.xosc --sandbox").exits(2).tells("v.xosc:3:").tells("in a sandbox");
    folder.sdl("sweep a.sdl --vary @v.xosc --sandbox").exits(0);
}

#[test]
fn text_needs_no_quotes_even_if_it_looks_like_a_number() {
    let folder = Folder::with(&[("a.sdl", r#"param id = ""; param lane = ""; print(id + lane);"#)]);
    folder.sdl("run a.sdl --set id=CCRb --set lane=-4").exits(0).prints("CCRb-4\n");
}

#[test]
fn a_file_is_imported_once_for_each_value_of_a_fixed_param() {
    let imports = Arc::new(AtomicUsize::new(0));
    let counter = imports.clone();
    let mut engine = engine();
    engine.register_importer("cars", move |import: &mut Import| {
        counter.fetch_add(1, Ordering::Relaxed);
        let model = import.given("model").cloned().unwrap_or(Value::from("car"));
        import.write(0..0, &format!("param speed = 1.0; expect {model:#} != \"bus\";"));
        import.fix_param(Field::param("model", Type::String).default(model));
    });
    let folder = folder(&deterministic(&[range("speed", 1.0, 5.0, 1.0), set("model", &["car", "bus", "van"])]));
    let program = engine.compile("a.cars", "").unwrap();
    let mut sweep = Sweep::new(&program, Settings::default());
    for axis in engine.variation(folder.path().join("v.xosc")).unwrap().unwrap().axes(&program).unwrap() {
        sweep = sweep.vary_together(axis).unwrap();
    }
    let verdicts: Vec<_> = (0..sweep.count()).map(|index| sweep.row(index).verdict).collect();
    assert_eq!(verdicts, [Verdict::Pass, Verdict::Fail, Verdict::Pass].repeat(5));
    assert_eq!(imports.load(Ordering::Relaxed), 3);
}
