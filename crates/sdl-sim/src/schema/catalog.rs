//! What a model knows before any run, beside its types.

use std::any::Any;
use std::sync::Arc;

/// Data that a host or an importer fills in and that runs only read, such as a database. There is one of each type.
pub trait Catalog: Clone + Default + Send + Sync + 'static {}

/// Programs share each until one of them changes it.
#[derive(Clone, Default)]
pub struct Catalogs(Vec<Arc<dyn Any + Send + Sync>>);

impl Catalogs {
    pub fn get<C: Catalog>(&self) -> Option<&C> {
        self.0.iter().find_map(|catalog| catalog.downcast_ref())
    }

    pub fn get_or_add<C: Catalog>(&mut self) -> &mut C {
        let known = self.0.iter().position(|catalog| catalog.is::<C>()).map(|index| self.0.swap_remove(index));
        let mut catalog: Arc<C> = known.and_then(|catalog| catalog.downcast().ok()).unwrap_or_default();
        Arc::make_mut(&mut catalog);
        Arc::get_mut(self.0.push_mut(catalog)).and_then(|own| own.downcast_mut()).expect("it has just been made unique")
    }
}
