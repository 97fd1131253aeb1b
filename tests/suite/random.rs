//! A seed gives the same numbers on every platform and in every release, so these values must never change.

use crate::harness::output;

#[test]
fn each_function_gives_its_known_values() {
    for (call, known) in [
        ("uniform(0, 1)", "[0.735648186525, 0.894434203657, 0.124740235486]"),
        ("uniform(2 m, 5 m)", "[4.20694455958 m, 4.68330261097 m, 2.37422070646 m]"),
        ("normal(10, 2)", "[12.57074246, 10.5902352588, 10.8072310292]"),
        ("exponential(3 s)", "[3.99142330859 s, 6.74526257533 s, 0.399703688859 s]"),
        ("[chance(0.5) for j in 0..3]", "[[false, false, true], [false, false, true], [false, false, false]]"),
        ("choose([n for n in 0..100])", "[73, 89, 12]"),
        ("shuffled([1, 2, 3, 4, 5])", "[[3, 2, 1, 5, 4], [4, 2, 3, 1, 5], [3, 1, 2, 5, 4]]"),
    ] {
        assert_eq!(output(&format!("scenario(seed = 7); print([{call} for i in 0..3]);")).trim_end(), known, "{call}");
    }
}

#[test]
fn each_kind_of_stream_gives_its_known_values() {
    let script = "
        type Die { var face = uniform(0, 1); on step { print(face, uniform(0, 1)); } }
        print(uniform(0, 1));
        spawn { print(uniform(0, 1)); spawn { print(uniform(0, 1)); } }
        when true { print(uniform(0, 1)); }
        create Die();
        wait dt;
    ";
    assert_eq!(
        output(script).lines().collect::<Vec<_>>(),
        ["0.724153759225", "0.737086803485", "0.862062338261", "0.976910626784", "0.118785969798 0.630459746217"]
    );
}
