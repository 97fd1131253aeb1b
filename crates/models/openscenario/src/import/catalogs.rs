//! Catalogs, which are found by the name inside their files.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use sdl::{Fault, Import};
use sdl_xml::{Document, ElementId};

use super::node::{Node, Origin, Read, Scope, look_up};
use super::{Importer, vocabulary};
use crate::term::quoted;

#[derive(Default)]
pub struct Catalogs {
    files: Vec<(String, Document)>,
    /// The entries of each catalog by their names, each with the index of its file.
    entries: IndexMap<String, IndexMap<String, Vec<(usize, ElementId)>>>,
    /// What could not be read. That only matters if an entry is then missing.
    failures: Vec<String>,
}

/// An entry may refer to another, and so to itself.
const DEEPEST: usize = 16;

/// In bytes, of all catalogs together.
const LARGEST: usize = 256 << 20;

const FAILURES_SHOWN: usize = 5;

impl Catalogs {
    pub fn read(import: &mut Import, root: &Node) -> Read<Self> {
        let mut catalogs = Self::default();
        let mut folders = IndexSet::new();
        let mut bytes = 0;
        let locations = root.optional("CatalogLocations").map(|locations| locations.children());
        for directory in locations.iter().flatten().flat_map(|location| location.all("Directory")) {
            let folder = directory.text("path")?.replace('\\', "/");
            if !folders.insert(folder.clone()) {
                continue;
            }
            let paths = import.list(&folder, "xosc").unwrap_or_else(|fault| {
                catalogs.failures.push(fault.message().into());
                Vec::new()
            });
            for path in paths {
                match import.read(&path) {
                    Ok(text) => {
                        bytes += text.len();
                        catalogs.add(path, &text);
                    }
                    Err(fault) => catalogs.failures.push(fault.message().into()),
                }
                if bytes > LARGEST {
                    return Err(directory.problem(format!("the catalogs are over the limit of {LARGEST} bytes")));
                }
            }
        }
        Ok(catalogs)
    }

    fn add(&mut self, path: String, text: &str) {
        let document = match sdl_xml::parse(text) {
            Ok(document) => document,
            Err(error) => {
                let line = error.line();
                return self.failures.push(format!("line {line} of {} cannot be read: {error}", quoted(&path)));
            }
        };
        let Some(catalog) = document.root().child("Catalog") else { return };
        let entries = self.entries.entry(catalog.value("name").unwrap_or_default().into()).or_default();
        for entry in catalog.children() {
            entries
                .entry(entry.value("name").unwrap_or_default().into())
                .or_default()
                .push((self.files.len(), entry.id()));
        }
        self.files.push((path, document));
    }

    fn find(&self, reference: &Node) -> Read<&[(usize, ElementId)]> {
        let catalog = reference.text("catalogName")?;
        let entry = reference.text("entryName")?;
        let found = look_up(&self.entries, "catalog", reference, "catalogName", &catalog)
            .and_then(|entries| look_up(entries, "entry", reference, "entryName", &entry));
        found.map(Vec::as_slice).map_err(|mut problem| {
            problem.fault = self.failures.iter().take(FAILURES_SHOWN).fold(problem.fault, Fault::hint);
            problem
        })
    }
}

impl<'a> Importer<'a, '_> {
    /// The child of `holder` that is of one of these kinds, or the entry that its `CatalogReference` names.
    pub fn inline_or_from_catalog(&mut self, holder: &Node<'a>, kinds: &[&str]) -> Read<Node<'a>> {
        let is_wanted = |child: &Node| child.name() == "CatalogReference" || kinds.contains(&child.name());
        match holder.children().into_iter().find(is_wanted) {
            Some(child) => self.resolve(&child, kinds),
            None => Err(holder.problem(format!("`{}` needs a `{}` or a `CatalogReference`", holder.name(), kinds[0]))),
        }
    }

    /// An element itself, or the entry that it refers to, with its parameters in scope.
    pub fn resolve(&mut self, node: &Node<'a>, kinds: &[&str]) -> Read<Node<'a>> {
        if node.name() != "CatalogReference" {
            return self.with_parameters(node, &[]);
        }
        let depth = node.origin.as_ref().map_or(1, |origin| origin.depth + 1);
        if depth > DEEPEST {
            return Err(node.problem(format!("entries of catalogs refer to each other more than {DEEPEST} deep")));
        }
        let catalogs = self.catalogs;
        let candidates = catalogs.find(node)?.iter().map(|&(file, id)| (&catalogs.files[file], id));
        let mut fitting = candidates.filter(|((_, document), id)| kinds.contains(&document.element(*id).name()));
        let Some(((path, document), id)) = fitting.next() else {
            return Err(node.problem_with("entryName", format!("this entry is no `{}`", kinds.join("` or `"))));
        };
        // An entry sees the file's top-level parameters, and none of those around the reference.
        let mut scope: Rc<Scope> = node.scope.clone();
        while let Some(outer) = scope.outer.clone() {
            scope = outer;
        }
        let origin = Some(Rc::new(Origin { at: node.at(), path, depth }));
        let entry = Node { element: document.element(id), scope, origin };
        self.count_work(node, entry.element.descendants().count())?;
        vocabulary::check(self.import, &entry)?;
        self.with_parameters(&entry, &node.all_in("ParameterAssignments", "ParameterAssignment"))
    }
}
