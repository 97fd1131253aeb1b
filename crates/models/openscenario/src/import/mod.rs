//! Turns an OpenSCENARIO file into SDL text.

mod across;
mod actions;
mod along;
mod catalogs;
mod clock;
mod code;
mod conditions;
mod entities;
mod init;
mod node;
mod outline;
mod parameters;
mod positions;
mod signals;
mod storyboard;
mod trajectories;
mod triggers;
mod vocabulary;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use sdl::{Fault, Import};

use catalogs::Catalogs;
use code::{Code, comment, gap};
use entities::Entity;
use node::{Node, Problem, Read};
use parameters::Parameter;
use signals::Signals;

use crate::term::{Term, quoted};

/// What is known of a file while it is translated.
struct Importer<'a, 'i> {
    import: &'a mut Import<'i>,
    catalogs: &'a Catalogs,
    parameters: Vec<Parameter>,
    /// The checks of the parameters' constraints.
    requirements: Code,
    /// The SDL variable for each of the file's variables, and for each parameter that an action changes.
    variables: IndexMap<String, Term>,
    changing_parameters: IndexMap<String, Term>,
    /// An entity stands for itself, and a selection for its members.
    entities: IndexMap<String, Vec<Rc<Entity<'a>>>>,
    minor_version: f64,
    signals: Signals,
    /// The time of day is kept only if a condition asks for it.
    clock: Option<clock::Clock>,
    /// The SDL variable for the state of the action that is being translated, if that is kept.
    action_state: Option<String>,
    outline: outline::Outline,
    /// The globals that the storyboard needs.
    declarations: Code,
    /// What must run before the statement that is being translated, such as the creation of a path.
    preparation: Code,
    /// The names of local variables, by the name that was wanted.
    locals: IndexMap<String, String>,
    warnings: IndexSet<String>,
    /// How many actions, conditions, positions and entries of catalogs have been translated.
    work: usize,
}

/// Catalogs and selections multiply what a file says, so its size alone bounds nothing.
const MOST_WORK: usize = 1_000_000;

const LATEST_MINOR_VERSION: u32 = 3;

pub fn import(import: &mut Import) {
    let outcome = match sdl_xml::parse(import.text()) {
        Ok(document) => translate(import, Node { element: document.root(), scope: Rc::default(), origin: None }),
        Err(error) => Err(Problem { at: error.range(), fault: error.to_string().into() }),
    };
    if let Err(Problem { at, fault }) = outcome {
        import.error(at, fault);
    }
}

fn translate(import: &mut Import, root: Node) -> Read<()> {
    let minor_version = check_header(&root)?;
    vocabulary::check(import, &root)?;
    let mut requirements = Code::new();
    let parameters = parameters::declare_top_level(import, &root, &mut requirements)?;
    let catalogs = Catalogs::read(import, &root)?;
    let importer = Importer {
        import,
        catalogs: &catalogs,
        parameters,
        requirements,
        variables: IndexMap::new(),
        changing_parameters: IndexMap::new(),
        entities: IndexMap::new(),
        minor_version,
        signals: Signals::default(),
        clock: None,
        action_state: None,
        outline: outline::Outline::default(),
        declarations: Code::new(),
        preparation: Code::new(),
        locals: IndexMap::new(),
        warnings: IndexSet::new(),
        work: 0,
    };
    importer.scenario(&root)
}

/// Gives the minor version.
fn check_header(root: &Node) -> Read<f64> {
    if root.name() != "OpenSCENARIO" {
        return Err(root.problem(format!("expected `OpenSCENARIO`, found `{}`", root.name())));
    }
    if let Some(catalog) = root.optional("Catalog") {
        let fault = Fault::from("this is a catalog, and no scenario");
        return Err(catalog.problem(fault.hint("a scenario names its folder in `CatalogLocations`")));
    }
    if let Some(variation) = root.optional("ParameterValueDistribution") {
        let fault = Fault::from("this is a variation of parameters, and no scenario");
        return Err(variation.problem(fault.hint("run it with `sdl sweep FILE`, or apply it with `--vary @FILE`")));
    }
    let header = root.child("FileHeader")?;
    let major = header.number("revMajor")?.number();
    let minor = header.number("revMinor")?.number();
    if major != 1.0 || !(0.0..=f64::from(LATEST_MINOR_VERSION)).contains(&minor) {
        let message = format!("version {major}.{minor} is not supported: 1.0 to 1.{LATEST_MINOR_VERSION} are");
        return Err(header.problem(message));
    }
    Ok(minor)
}

impl<'a> Importer<'a, '_> {
    fn scenario(mut self, root: &Node<'a>) -> Read<()> {
        let storyboard = root.child("Storyboard")?;
        let variables = self.declare_variables(root)?;
        let map = self.map(root)?;
        self.learn_entities(root)?;
        let controllers = self.declare_signal_controllers(root)?;
        let stories = self.outline_stories(&storyboard)?;
        let init = self.init(&storyboard.child("Init")?)?;
        let mut branches = init.lasting;
        branches.extend(self.stories(&stories)?);
        let task = self.storyboard(&storyboard, branches)?;

        // Only now is it known which parameters have been built into the text.
        let parameters = parameters::write(self.import, &self.parameters);
        let description = root.child("FileHeader")?.element.value("description").filter(|text| !text.is_empty());
        let title = description.map(|text| comment(root.at(), text)).into_iter().collect();
        let sections: [Code; 10] = [
            title,
            parameters,
            self.requirements,
            variables,
            map,
            init.creation,
            self.declarations,
            controllers,
            init.instant,
            task,
        ];
        let sections: Vec<Code> = sections.into_iter().filter(|section| !section.is_empty()).collect();
        code::write(self.import, &sections.join(&gap()), 0);
        Ok(())
    }

    fn map(&mut self, root: &Node) -> Read<Code> {
        let mut code = Code::new();
        for file in root.all_in("RoadNetwork", "LogicFile") {
            let path = file.text("filepath")?.replace('\\', "/");
            if !path.is_empty() {
                code.push(file.line(format!("create RoadNetwork(file = {});", quoted(&path))));
            }
        }
        Ok(code)
    }

    /// A name for a local variable, which hides no global.
    fn local(&mut self, wanted: &str) -> String {
        self.locals.entry(wanted.into()).or_insert_with(|| self.import.declare(wanted)).clone()
    }

    fn warn_once(&mut self, node: &Node, warning: impl Into<Fault>) {
        let Problem { at, fault } = node.problem(warning);
        if self.warnings.insert(fault.message().into()) {
            self.import.warn(at, fault);
        }
    }

    fn count_work(&mut self, node: &Node, amount: usize) -> Read<()> {
        self.work += amount;
        if self.work > MOST_WORK {
            let message = format!("with catalogs and selections written out, the file has over {MOST_WORK} parts");
            return Err(node.problem(message));
        }
        Ok(())
    }

    /// Puts what has been prepared in front of some code.
    fn prepared(&mut self, code: Code) -> Code {
        let mut all = std::mem::take(&mut self.preparation);
        all.extend(code);
        all
    }
}
