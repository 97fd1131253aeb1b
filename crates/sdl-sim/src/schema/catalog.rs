//! What a model knows before any run, beside its types.

use std::any::Any;
use std::sync::Arc;

/// Data that a host or an importer fills in and that runs only read, such as a database. There is one of each type.
pub trait Catalog: Clone + Default + Send + Sync + 'static {}

/// The catalogs of a registry. They are copied on write, so programs share each until one of them changes it.
#[derive(Clone, Default)]
pub struct Catalogs(Vec<Arc<dyn Any + Send + Sync>>);

impl Catalogs {
    pub fn get<C: Catalog>(&self) -> Option<&C> {
        self.0.iter().find_map(|catalog| catalog.downcast_ref())
    }

    pub fn get_or_add<C: Catalog>(&mut self) -> &mut C {
        let mut catalog: Arc<C> = match self.0.iter().position(|catalog| catalog.is::<C>()) {
            Some(index) => self.0.swap_remove(index).downcast().unwrap_or_default(),
            None => Arc::default(),
        };
        // Only an `Arc` of the concrete type can copy a shared catalog, which is why it was taken out.
        Arc::make_mut(&mut catalog);
        let unique = Arc::get_mut(self.0.push_mut(catalog));
        unique.and_then(|catalog| catalog.downcast_mut()).expect("it has just been made unique")
    }
}
