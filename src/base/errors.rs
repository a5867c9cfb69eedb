//! The facts that could not be fetched. They reach the person with the verdict.

use std::cell::RefCell;

#[derive(Default)]
pub struct Errors(RefCell<Vec<String>>);

impl Errors {
    /// A fact that could not be fetched counts as absent.
    pub fn or_report<T: Default>(&self, fact: anyhow::Result<T>) -> T {
        fact.unwrap_or_else(|error| {
            self.note(format!("{error:#}"));
            T::default()
        })
    }

    pub fn note(&self, error: String) {
        let mut errors = self.0.borrow_mut();
        if !errors.contains(&error) {
            errors.push(error);
        }
    }

    pub fn all(&self) -> Vec<String> {
        self.0.borrow().clone()
    }
}
