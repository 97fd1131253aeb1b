//! Describes a continuous type to the integrator: where its ports lie, and the order in which its outputs are computed.

use std::ops::Range;

use sdl_sim::Role;
use sdl_sim::engine::{Equations, FieldId, Formula, Layout, Map, PortWords, Set, TypeId};
use sdl_syntax::Diagnostic;

use super::Checker;
use crate::bytecode::FunctionId;

/// The outputs of a type, each after all that it reads, with the inputs that it depends on.
type OrderedOutputs = Map<FieldId, Set<FieldId>>;

impl Checker<'_> {
    /// It runs once all functions are checked, since an equation may read a field through any method.
    pub(super) fn complete_equations(&mut self, ty: TypeId) {
        if !self.registry.schema(ty).has_equations {
            return;
        }
        let Some(outputs) = self.order_outputs(ty) else { return };
        let script = &self.symbols.types[&ty];
        let columns = self.registry.word_columns(ty);
        let mut size = columns;
        let mut more_words = |field: FieldId| {
            let start = size;
            size += if Layout::of(self.registry.placed(field).field.ty()) == Layout::Vector { 3 } else { 1 };
            start..size
        };
        let inputs = self.ports(ty, Role::Input);
        let mut words: Map<FieldId, Range<usize>> = inputs.iter().map(|&input| (input, more_words(input))).collect();
        let fields = &self.registry.schema(ty).fields;
        words.extend(fields.iter().filter_map(|&field| Some((field, self.registry.placed(field).storage.words()?))));

        let formula = |field: FieldId, function: FunctionId, result: Option<Range<usize>>| {
            let subject = words.get(&field).cloned().unwrap_or_default();
            Formula { function: function.0, result: result.unwrap_or(subject.clone()), subject }
        };
        let rates = script.rates.iter().map(|(&state, &rate)| formula(state, rate, Some(more_words(state)))).collect();
        let outputs_that_are = |is_late: bool| {
            let chosen = outputs.iter().filter(|(_, inputs)| inputs.is_empty() != is_late);
            chosen.map(|(output, _)| formula(*output, script.outputs[output], None)).collect()
        };
        let port = |(&id, words): (&FieldId, &Range<usize>)| {
            let field = Some(&self.registry.placed(id).field).filter(|field| field.role().is_some())?.clone();
            let feeds_through =
                outputs.iter().any(|(&output, inputs)| inputs.contains(&id) || (output == id && !inputs.is_empty()));
            Some(PortWords { field, words: words.clone(), feeds_through })
        };
        let functions: Vec<_> = script.outputs.values().chain(script.rates.values()).copied().collect();
        let read_fields = self.fields_read_by(&functions);
        let equations = Equations {
            ty,
            columns,
            size,
            ports: words.iter().filter_map(port).collect(),
            inputs: inputs.iter().map(|input| (*input, words[input].start)).collect(),
            early_outputs: outputs_that_are(false),
            late_outputs: outputs_that_are(true),
            rates,
            read_words: read_fields.iter().filter_map(|field| words.get(field)).cloned().flatten().collect(),
        };
        self.registry.make_continuous(equations);
    }

    fn fields_read_by(&self, functions: &[FunctionId]) -> Set<FieldId> {
        self.reached_from(functions).flat_map(|summary| summary.reads.keys().map(|read| read.field)).collect()
    }

    /// Gives `None` if some outputs depend on each other, and reports that.
    fn order_outputs(&mut self, ty: TypeId) -> Option<OrderedOutputs> {
        let functions = &self.symbols.types[&ty].outputs;
        let inputs = self.ports(ty, Role::Input);
        let mut waiting: Map<FieldId, Set<FieldId>> =
            functions.iter().map(|(&output, &function)| (output, self.fields_read_by(&[function]))).collect();
        let mut ordered = OrderedOutputs::default();
        while let Some(index) = waiting.values().position(|reads| !reads.iter().any(|read| waiting.contains_key(read)))
        {
            let (output, reads) = waiting.shift_remove_index(index)?;
            let mut needed: Set<_> = reads.iter().copied().filter(|read| inputs.contains(read)).collect();
            needed.extend(reads.iter().filter_map(|read| ordered.get(read)).flatten());
            ordered.insert(output, needed);
        }
        let Some(mut output) = waiting.keys().next().copied() else { return Some(ordered) };
        // Each that is left reads another that is left, so following the reads for long enough leads into a cycle.
        for _ in 0..waiting.len() {
            output = waiting[&output].iter().copied().find(|read| waiting.contains_key(read))?;
        }
        let span = self.summary(functions[&output]).span;
        let field = &self.registry.placed(output).field;
        // An output whose type could not be inferred has had its error, as has one that a base has declared.
        if *field.ty() != sdl_sim::Type::Unknown && self.diagnostics.iter().all(|error| error.span != Some(span)) {
            let error = Diagnostic::error(span, format!("the output `{}` depends on itself", field.name()));
            self.report(error.hint("solve the equation for it, or make it a `state` with a `rate`"));
        }
        None
    }
}
