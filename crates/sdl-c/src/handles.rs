//! Handles. The pointer that C holds is only a number, which is never reused, so a stale one is an error and no crash.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use crate::guard::{Failure, SdlCode, guard, invalid};

static LIVING: RwLock<BTreeMap<usize, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
static NEXT: AtomicUsize = AtomicUsize::new(1);

/// Handles are multiples of this, since C++ may assume that a pointer is aligned.
const ALIGNMENT: usize = 16;

pub fn new_handle<T: Any + Send + Sync>(held: T) -> *mut T {
    let number = ALIGNMENT * NEXT.fetch_add(1, Ordering::Relaxed);
    LIVING.write().unwrap_or_else(PoisonError::into_inner).insert(number, Arc::new(held));
    std::ptr::without_provenance_mut(number)
}

pub fn find<T: Any + Send + Sync>(handle: *const T) -> Result<Arc<T>, Failure> {
    let held = LIVING.read().unwrap_or_else(PoisonError::into_inner).get(&handle.addr()).cloned();
    if let Some(held) = held
        && let Ok(held) = held.downcast()
    {
        return Ok(held);
    }
    let kind = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
    let state = if handle.is_null() { "null" } else { "freed, or of another kind" };
    Err(invalid(format_args!("this `{kind}` is {state}")))
}

/// Makes the handle stale. A call that is under way has its own reference, so the value lasts until that call ends.
pub fn free<T: Any + Send + Sync>(handle: *mut T) -> SdlCode {
    guard(|_| {
        // This reference outlives the lock below, so the value's destructor never runs under it.
        let _held = find(handle)?;
        LIVING.write().unwrap_or_else(PoisonError::into_inner).remove(&handle.addr());
        Ok(())
    })
}

/// Fails in place of waiting for the lock, since a callback that called its own run would wait for ever.
pub fn with_lock<T, R>(shared: &Mutex<T>, call: impl FnOnce(&mut T) -> Result<R, Failure>) -> Result<R, Failure> {
    match shared.try_lock() {
        Ok(mut locked) => call(&mut locked),
        Err(TryLockError::WouldBlock) => Err(Failure::new(SdlCode::SdlBusy, "it is in another call")),
        Err(TryLockError::Poisoned(_)) => Err(Failure::new(SdlCode::SdlPanic, "an earlier call has broken it")),
    }
}
