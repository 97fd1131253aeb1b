//! The structs of `include/sdl_model.h`, which documents them.
#![allow(missing_docs)]

use std::ffi::{c_char, c_void};

pub const VERSION: u32 = 1;
pub const ENTRY_SYMBOL: &str = "sdl_model_library";

pub const NUMBER: u32 = 0;
pub const VECTOR: u32 = 1;
pub const INTEGER: u32 = 2;
pub const BOOL: u32 = 3;
pub const TEXT: u32 = 4;

pub const PARAM: u32 = 1;
pub const REQUIRED: u32 = 2;
pub const READ_ONLY: u32 = 4;
pub const STATE: u32 = 8;
pub const INPUT: u32 = 16;
pub const OUTPUT: u32 = 32;

pub const PERCEIVABLE: u32 = 1;
pub const NO_FEEDTHROUGH: u32 = 2;

/// What a library's function returns: null for success, or else an error message.
pub type Outcome = *const c_char;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SdlField {
    pub size: usize,
    pub name: *const c_char,
    pub offset: usize,
    pub bytes: usize,
    pub kind: u32,
    pub flags: u32,
    pub unit: *const c_char,
    pub doc: *const c_char,
    pub low: f64,
    pub high: f64,
    pub choices: *const *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SdlType {
    pub size: usize,
    pub name: *const c_char,
    pub doc: *const c_char,
    pub object_size: usize,
    pub defaults: *const c_void,
    pub fields: *const SdlField,
    pub field_count: usize,
    pub flags: u32,
    pub functions: Functions,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Functions {
    pub init: Option<unsafe extern "C" fn(*mut c_void) -> Outcome>,
    pub step: Option<unsafe extern "C" fn(*mut c_void, f64, f64) -> Outcome>,
    pub outputs: Option<unsafe extern "C" fn(*mut c_void, f64) -> Outcome>,
    pub rates: Option<unsafe extern "C" fn(*const c_void, f64, *mut c_void) -> Outcome>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SdlLibrary {
    pub size: usize,
    pub abi: u32,
    pub types: *const SdlType,
    pub type_count: usize,
    pub error: *const c_char,
}
