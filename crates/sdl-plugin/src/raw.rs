//! Copies what a library's pointers lead to into values that Rust owns.

use std::ffi::{CStr, c_char};

use sdl_sim::Fault;

/// The most types in a library, and fields in a type. A greater count is most likely an uninitialised one.
const MAX_COUNT: usize = 10_000;

/// Copies an array of structs that each start with their size, which is larger if they are from a later release.
///
/// # Safety
///
/// `first` is null, or points to the first of `count` such structs.
pub unsafe fn read_structs<T: Copy>(first: *const T, count: usize) -> Result<Vec<T>, Fault> {
    let name = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
    if count > MAX_COUNT || (first.is_null() && count > 0) {
        return Err(format!("an array of {count} `{name}` is null, or longer than the limit of {MAX_COUNT}").into());
    }
    let mut structs = Vec::with_capacity(count);
    let mut next = first;
    for _ in 0..count {
        // SAFETY: the caller promises that a struct starts here, and its first member is its size.
        let size = unsafe { next.cast::<usize>().read_unaligned() };
        if size < size_of::<T>() {
            return Err(format!("the `size` of an `{name}` is {size}, and must be its `sizeof`").into());
        }
        // SAFETY: the struct has just been found to be at least as large as a `T`.
        structs.push(unsafe { next.read_unaligned() });
        next = next.wrapping_byte_add(size);
    }
    Ok(structs)
}

/// Copies a string. A null pointer gives an empty one.
///
/// # Safety
///
/// `pointer` is null, or points to a C string.
pub unsafe fn read_text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller promises that it is a C string.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
}

/// Copies a list of strings.
///
/// # Safety
///
/// `first` points to an array of C strings that ends with a null pointer.
pub unsafe fn read_texts(first: *const *const c_char) -> Vec<String> {
    let mut texts = Vec::new();
    // SAFETY: the caller promises that each element up to the null pointer can be read, and is a C string.
    unsafe {
        while !first.add(texts.len()).read().is_null() {
            texts.push(read_text(first.add(texts.len()).read()));
        }
    }
    texts
}
