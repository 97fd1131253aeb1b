//! A scenario that tests change a little, and ways to see what it does.

use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;

use super::maps;
use super::xml::*;

/// In SI units. It allows for a condition that is seen a few steps of 10 ms late.
const TOLERANCE: f64 = 0.035;

pub const X: &str = "pose_of(Ego).position.x";
pub const Y: &str = "pose_of(Ego).position.y";
pub const HEADING: &str = "Ego.heading / 1 rad";
pub const SPEED: &str = "Ego.speed";

/// At first, `Ego` is at (50, -2) and does 10 m/s, and `Other` is at (100, -6) and does 5 m/s. It stops after 30 s.
#[derive(Clone)]
pub struct Scenario {
    pub minor_version: u32,
    pub map: String,
    pub parameters: String,
    pub signals: String,
    /// Besides the two cars.
    pub entities: String,
    /// The actions of each in `Init`.
    pub ego: String,
    pub other: String,
    pub stories: String,
    /// More groups of conditions for the stop trigger.
    pub stop: String,
    /// The entries of the catalog `Parts`.
    pub catalog: String,
}

impl Scenario {
    pub fn new() -> Self {
        Self {
            minor_version: 3,
            map: maps::straight("RHT"),
            parameters: String::new(),
            signals: String::new(),
            entities: String::new(),
            ego: teleport(&lane(1, -1, 50)) + &speed(10, 0),
            other: teleport(&lane(1, -2, 100)) + &speed(5, 0),
            stories: String::new(),
            stop: String::new(),
            catalog: String::new(),
        }
    }

    pub fn act(mut self, story: &str, content: &str) -> Self {
        self.stories += &nest(&format!("Story name='{story}'/Act name='act'"), content);
        self
    }

    /// Adds a maneuver, with these events.
    pub fn events(self, actor: &str, events: &str) -> Self {
        self.act("story", &group(&[actor], events))
    }

    /// Adds an event named `first`, in which `Ego` takes an action at 1 s. It is then at x = 60 m.
    pub fn doing(self, action: &str) -> Self {
        self.events("Ego", &event("first", &from(1), action))
    }

    /// Parameters stand in line 2, entities in line 5, `Init` in line 6 and stories in line 7.
    pub fn text(&self) -> String {
        let object = |name| nest(&format!("ScenarioObject name='{name}'"), &car("car"));
        let init = nest("Private entityRef='Ego'", &self.ego) + &nest("Private entityRef='Other'", &self.other);
        let lines = [
            format!("<OpenSCENARIO><FileHeader revMajor='1' revMinor='{}'/>", self.minor_version),
            nest("ParameterDeclarations", &self.parameters),
            nest("VariableDeclarations", "<VariableDeclaration name='tally' variableType='int' value='0'/>"),
            nest("CatalogLocations/VehicleCatalog", "<Directory path='parts'/>")
                + &nest("RoadNetwork", &format!("<LogicFile filepath='map.xodr'/>{}", self.signals)),
            nest("Entities", &(object("Ego") + &object("Other") + &self.entities)),
            format!("<Storyboard>{}", nest("Init/Actions", &init)),
            self.stories.clone(),
            nest("StopTrigger", &(nest("ConditionGroup", &from(30)) + &self.stop)) + "</Storyboard></OpenSCENARIO>",
        ];
        lines.join("\n")
    }

    /// The scenario is `test.xosc` in it.
    pub fn folder(&self) -> Folder {
        let folder = Folder::with(&[("test.xosc", &self.text()), ("map.xodr", &self.map)]);
        std::fs::create_dir(folder.path().join("parts")).unwrap();
        folder.write("parts/all.xosc", &nest("OpenSCENARIO/Catalog name='Parts'", &format!("\n{}", self.catalog)));
        folder
    }

    /// Runs a script that uses the file.
    pub fn run(&self, script: &str, options: &str) -> Outcome {
        let folder = self.folder();
        let finds = ["Ego", "Other"].map(|name| format!("let {name} = find(Vehicle, \"{name}\");")).concat();
        folder.write("test.sdl", &format!("use \"test.xosc\"; {finds}\n{script}"));
        folder.sdl(&format!("run test.sdl --step 10ms {options}"))
    }

    /// Each check is a time, an SDL expression, and the number that it has then. Their times must not fall.
    #[track_caller]
    pub fn shows(&self, checks: &[(f64, &str, f64)]) {
        self.shows_with("", checks);
    }

    #[track_caller]
    pub fn shows_with(&self, script: &str, checks: &[(f64, &str, f64)]) {
        let mut script = script.to_owned();
        for (time, expression, _) in checks {
            script += &format!("\nwait until time > {time} s - dt / 2; print({expression});");
        }
        let outcome = self.run(&(script + "stop;"), "");
        let found = numbers(outcome.exits(0));
        let is_near = |(found, (_, _, wanted)): (&f64, &(f64, &str, f64))| (found - wanted).abs() < TOLERANCE;
        assert!(found.len() == checks.len() && found.iter().zip(checks).all(is_near), "{found:?} for {checks:?}");
    }

    /// Asserts when some conditions first hold together, if they ever do. They stop the run, which shows that.
    #[track_caller]
    pub fn fires(&self, conditions: &str, wanted: Option<f64>) {
        let scenario = Scenario { stop: nest("ConditionGroup", conditions), ..self.clone() };
        let outcome = scenario.run("while true { print(time); wait dt; }", "");
        let end = numbers(outcome.exits(0)).last().copied().unwrap_or(0.0);
        let found = (end < 29.9).then_some(end);
        let is_near = found.zip(wanted).is_some_and(|(found, wanted)| (found - wanted).abs() < TOLERANCE);
        assert!(is_near || found == wanted, "it fires at {found:?} and not at {wanted:?}: {conditions}");
    }
}

/// The number at the start of each line that was printed.
#[track_caller]
fn numbers(outcome: &Outcome) -> Vec<f64> {
    outcome.stdout.lines().map(|line| line.split(' ').next().unwrap().parse().expect(line)).collect()
}
