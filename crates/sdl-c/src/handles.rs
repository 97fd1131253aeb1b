//! What C holds is a number that is never used again, so a stale one is an error and no crash.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use crate::guard::{Failure, SdlCode, guard, invalid};

static LIVING: RwLock<BTreeMap<usize, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
static NEXT: AtomicUsize = AtomicUsize::new(1);

pub fn issue<T: Any + Send + Sync>(held: T) -> *mut T {
    // Aligned as any pointer is, since C++ may assume that.
    let number = 16 * NEXT.fetch_add(1, Ordering::Relaxed);
    LIVING.write().unwrap_or_else(PoisonError::into_inner).insert(number, Arc::new(held));
    std::ptr::without_provenance_mut(number)
}

pub fn find<T: Any + Send + Sync>(handle: *const T) -> Result<Arc<T>, Failure> {
    let held = LIVING.read().unwrap_or_else(PoisonError::into_inner).get(&handle.addr()).cloned();
    held.and_then(|held| held.downcast().ok()).ok_or_else(|| {
        let kind = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
        invalid(format_args!(
            "this `{kind}` is {}",
            if handle.is_null() { "null" } else { "freed, or of another kind" }
        ))
    })
}

/// A call that is under way keeps what it uses until it ends.
pub fn free<T: Any + Send + Sync>(handle: *mut T) -> SdlCode {
    guard(|_| {
        let _held = find(handle)?;
        LIVING.write().unwrap_or_else(PoisonError::into_inner).remove(&handle.addr());
        Ok(())
    })
}

pub fn exclusively<T, R>(shared: &Mutex<T>, call: impl FnOnce(&mut T) -> Result<R, Failure>) -> Result<R, Failure> {
    match shared.try_lock() {
        Ok(mut own) => call(&mut own),
        Err(TryLockError::WouldBlock) => Err(Failure(SdlCode::SdlBusy, "error: it is in another call".into())),
        Err(TryLockError::Poisoned(_)) => {
            Err(Failure(SdlCode::SdlPanic, "error: an earlier call has broken it".into()))
        }
    }
}
