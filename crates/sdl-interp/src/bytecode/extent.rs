//! Takes back what has been appended to a program's code.

use super::Code;

/// How far each table of the code reached at some time.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    ops: usize,
    branch_spans: usize,
    functions: usize,
    classes: usize,
    constants: usize,
    kernels: usize,
    data_ops: usize,
    driver_calls: usize,
    edits: usize,
    global_names: usize,
    data_registers: usize,
}

impl Code {
    pub fn extent(&self) -> Extent {
        Extent {
            ops: self.ops.len(),
            branch_spans: self.branch_spans.len(),
            functions: self.functions.len(),
            classes: self.classes.len(),
            constants: self.constants.len(),
            kernels: self.kernels.len(),
            data_ops: self.data_ops.len(),
            driver_calls: self.driver_calls.len(),
            edits: self.edits.len(),
            global_names: self.global_names.len(),
            data_registers: self.data_registers,
        }
    }

    /// Drops all that came after an extent. That must not have defined a function again, which changes earlier code.
    pub fn cut_back_to(&mut self, extent: Extent) {
        // Every field is named, so that a new one cannot be forgotten here.
        let Self {
            ops,
            spans,
            branch_spans,
            live,
            functions,
            replaced: _,
            classes,
            constants,
            kernels,
            data_ops,
            driver_calls,
            edits,
            global_names,
            data_registers,
        } = self;
        ops.truncate(extent.ops);
        spans.truncate(extent.ops);
        branch_spans.truncate(extent.branch_spans);
        live.truncate(extent.ops);
        functions.truncate(extent.functions);
        classes.truncate(extent.classes);
        constants.truncate(extent.constants);
        kernels.truncate(extent.kernels);
        data_ops.truncate(extent.data_ops);
        driver_calls.truncate(extent.driver_calls);
        edits.truncate(extent.edits);
        global_names.truncate(extent.global_names);
        *data_registers = extent.data_registers;
    }
}
