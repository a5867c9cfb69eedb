//! A loop's body is followed once, with each of its variables standing for all the items. Where the items must be told
//! apart, as in a condition, one expression is worked out for each of them.

use std::rc::Rc;

use super::cursor::Cursor;
use super::evaluator::{Evaluator, LoopId};
use super::lexer::Token;
use super::value::Value;

/// A loop's variable and those worked out from it, each with its value for every item.
pub struct Items {
    id: LoopId,
    count: usize,
    columns: Vec<(String, Vec<Value>)>,
}

impl Items {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().map(|(name, _)| name)
    }

    pub fn are_named_in(&self, tokens: &[Token]) -> bool {
        self.names()
            .any(|name| tokens.iter().any(|token| token.mentions(name)))
    }
}

impl Evaluator<'_, '_> {
    pub fn start_loop(&mut self, variable: &str, items: Value) {
        self.assign(variable, items);
        self.loops_started += 1;
        self.loop_variables
            .insert(variable.to_owned(), LoopId(self.loops_started));
    }

    /// Assigns what the tokens have been found to be. If that depends on a loop's item, the variable joins the loop.
    pub fn assign_from(&mut self, name: &str, expression: Cursor, value: Value) {
        if let Some(items) = self.items_in(expression.tokens) {
            let values = self.for_each_item(&items, |this| this.value_of(expression));
            let has_any = values.iter().any(|value| *value != Value::Unknown);
            let by_item = Value::List(values);
            // A call that has an effect gives nothing for a single item, so the value for all may say more.
            let is_known = |value: &Value| value.texts().iter().all(|text| text.is_known());
            if has_any && (is_known(&by_item) || !is_known(&value)) {
                self.assign(name, by_item);
                self.loop_variables.insert(name.to_owned(), items.id);
                return;
            }
        }
        self.assign(name, value);
    }

    /// Whether `value` is what a loop's variable holds now.
    pub fn is_a_loops_items(&self, value: &Value) -> bool {
        let holds_it = |name: &String| {
            self.locals
                .variables
                .save(name)
                .all()
                .iter()
                .any(|own| own.as_deref() == Some(value))
        };
        matches!(value, Value::List(_)) && self.loop_variables.keys().any(holds_it)
    }

    /// The items of the first loop whose variables the tokens name.
    pub fn items_in(&self, tokens: &[Token]) -> Option<Items> {
        if self.is_on_one_item || self.loop_variables.is_empty() {
            return None;
        }
        let list = |name: &str| match self.lookup(name) {
            Some(Value::List(values)) => Some(values),
            _ => None,
        };
        let (id, count) = tokens.iter().find_map(|token| {
            let mut named = self
                .loop_variables
                .iter()
                .filter(|(name, _)| token.mentions(name));
            named.find_map(|(name, id)| Some((*id, list(name)?.len())))
        })?;
        let members = self.loop_variables.iter().filter(|(_, own)| **own == id);
        let columns = members.filter_map(|(name, _)| {
            Some((
                name.clone(),
                list(name).filter(|values| values.len() == count)?.clone(),
            ))
        });
        Some(Items {
            id,
            count,
            columns: columns.collect(),
        })
    }

    /// No call has an effect meanwhile, since the same expression has been followed for all the items at once.
    pub fn for_each_item<T>(
        &mut self,
        items: &Items,
        mut work: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let outer = (self.locals.variables.clone(), self.loop_variables.clone());
        self.is_on_one_item = true;
        let results = (0..items.count).map(|at| {
            for (name, values) in &items.columns {
                self.assign(name, values[at].clone());
            }
            work(self)
        });
        let results = results.collect();
        self.is_on_one_item = false;
        (self.locals.variables, self.loop_variables) = outer;
        results
    }

    pub fn keep_items(&mut self, items: &Items, keeps: impl Fn(usize) -> bool) {
        for (name, values) in &items.columns {
            let kept = (0..items.count)
                .filter(|at| keeps(*at))
                .map(|at| values[at].clone());
            self.locals
                .variables
                .set(name, Rc::new(Value::List(kept.collect())));
        }
    }
}
