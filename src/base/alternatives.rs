//! The values that something may have after conditions that could not be decided.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bounds::MAX_ALTERNATIVES;
use super::choice::{Choice, Fork, Junction, Side};

/// State that the sides of a condition may leave different.
pub trait Join: Clone {
    /// Takes in what the other side has left.
    fn join(&mut self, other: &Self, at: Junction);

    /// Drops what only the sides that `choice` has ruled out would have left.
    fn narrow(&mut self, choice: &Choice);
}

/// For a language that keeps nothing of its own.
impl Join for () {
    fn join(&mut self, _: &Self, _: Junction) {}

    fn narrow(&mut self, _: &Choice) {}
}

#[derive(Clone, Debug, PartialEq)]
pub enum Alternatives<T> {
    One(T),
    Either(Fork, Rc<[Alternatives<T>; 2]>),
}

impl<T: Default> Default for Alternatives<T> {
    fn default() -> Self {
        Self::One(T::default())
    }
}

impl<T> From<T> for Alternatives<T> {
    fn from(value: T) -> Self {
        Self::One(value)
    }
}

impl<T: Clone + PartialEq> Alternatives<T> {
    /// The value for the pass that `choice` is on.
    pub fn pick(&self, choice: &Choice) -> &T {
        match self {
            Self::One(value) => value,
            Self::Either(fork, sides) => sides[choice.side(*fork) as usize].pick(choice),
        }
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Self::One(_))
    }

    /// Every value, with those that several sides share as often as they occur.
    pub fn all(&self) -> Vec<&T> {
        match self {
            Self::One(value) => vec![value],
            Self::Either(_, sides) => sides.iter().flat_map(Self::all).collect(),
        }
    }

    /// Keeps those that `keep` accepts, unless that would be none.
    pub fn prefer(&mut self, keep: impl Fn(&T) -> bool) {
        if let Some(kept) = self.filter_map(&|value| keep(value).then(|| value.clone())) {
            *self = kept;
        }
    }

    fn filter_map(&self, change: &impl Fn(&T) -> Option<T>) -> Option<Self> {
        match self {
            Self::One(value) => change(value).map(Self::One),
            Self::Either(fork, sides) => {
                let kept = sides.iter().filter_map(|side| side.filter_map(change));
                kept.reduce(|first, second| Self::either(*fork, first, second))
            }
        }
    }

    fn either(fork: Fork, first: Self, second: Self) -> Self {
        if first == second {
            first
        } else {
            Self::Either(fork, Rc::new([first, second]))
        }
    }

    /// The first values, no longer tied to the conditions that they came from.
    fn flattened(&self, choice: &Choice) -> Option<Self> {
        let mut distinct = Vec::new();
        for value in self.all() {
            if distinct.len() < MAX_ALTERNATIVES && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        let values = distinct.into_iter().rev().cloned().map(Self::One);
        values.reduce(|rest, value| Self::either(choice.junction().fork, value, rest))
    }

    /// Whether `narrow` would change anything.
    pub fn is_narrowed_by(&self, choice: &Choice) -> bool {
        match self {
            Self::One(_) => false,
            Self::Either(fork, sides) => {
                choice.taken(*fork).is_some()
                    || sides.iter().any(|side| side.is_narrowed_by(choice))
            }
        }
    }
}

impl<T: Clone + PartialEq> Join for Alternatives<T> {
    fn join(&mut self, other: &Self, at: Junction) {
        if self == other {
            return;
        }
        at.choice.expect_alternatives();
        *self = Self::Either(at.fork, Rc::new([self.clone(), other.clone()]));
        if self.all().len() > MAX_ALTERNATIVES
            && let Some(flat) = self.flattened(at.choice)
        {
            *self = flat;
        }
    }

    fn narrow(&mut self, choice: &Choice) {
        let Self::Either(fork, sides) = self else {
            return;
        };
        let [mut first, mut second] = (**sides).clone();
        first.narrow(choice);
        second.narrow(choice);
        *self = match choice.taken(*fork) {
            Some(Side::First) => first,
            Some(Side::Second) => second,
            None => Self::either(*fork, first, second),
        };
    }
}

/// What names stand for, such as variables or functions. Copies share it until one of them changes.
#[derive(Clone)]
pub struct Bindings<T>(Rc<BTreeMap<String, Alternatives<Option<T>>>>);

impl<T> Default for Bindings<T> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<T: Clone + PartialEq> Bindings<T> {
    pub fn get(&self, name: &str, choice: &Choice) -> Option<&T> {
        self.0.get(name)?.pick(choice).as_ref()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(&mut self, name: impl Into<String>, value: T) {
        self.restore(name, Some(value).into());
    }

    pub fn unset(&mut self, name: &str) {
        if self.0.contains_key(name) {
            self.restore(name, None.into());
        }
    }

    /// All that `name` may stand for, for `restore`.
    pub fn save(&self, name: &str) -> Alternatives<Option<T>> {
        self.0.get(name).cloned().unwrap_or_default()
    }

    pub fn restore(&mut self, name: impl Into<String>, values: Alternatives<Option<T>>) {
        Rc::make_mut(&mut self.0).insert(name.into(), values);
    }

    /// Those that `keep` accepts, whichever way the conditions go.
    pub fn filtered(&self, keep: impl Fn(&T) -> bool) -> Self {
        let kept = self.0.iter().filter_map(|(name, values)| {
            let values = values.filter_map(&|value| Some(value.clone().filter(&keep)))?;
            Some((name.clone(), values))
        });
        Self(Rc::new(kept.collect()))
    }
}

impl<T: Clone + PartialEq> Join for Bindings<T> {
    fn join(&mut self, other: &Self, at: Junction) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        let differs = |(name, values): &(&String, &Alternatives<Option<T>>)| {
            other.0.get(*name) != Some(*values)
        };
        let ours = self.0.iter().filter(differs).map(|(name, _)| name);
        let only_theirs = other.0.keys().filter(|name| !self.0.contains_key(*name));
        let names: Vec<String> = ours.chain(only_theirs).cloned().collect();
        for name in names {
            let mut values = self.save(&name);
            values.join(&other.save(&name), at);
            self.restore(name, values);
        }
    }

    fn narrow(&mut self, choice: &Choice) {
        if self.0.values().any(|values| values.is_narrowed_by(choice)) {
            for values in Rc::make_mut(&mut self.0).values_mut() {
                values.narrow(choice);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(
        first: &'static str,
        second: &'static str,
        at: Junction,
    ) -> Alternatives<&'static str> {
        let mut values = Alternatives::from(first);
        values.join(&second.into(), at);
        values
    }

    /// What a statement that looks at `values` sees in each of its passes.
    fn passes(choice: &mut Choice, values: &[&Alternatives<&str>]) -> Vec<String> {
        let depth = choice.depth();
        let mut seen = vec![values.iter().map(|value| *value.pick(choice)).collect()];
        while let Some(fork) = choice.backtrack(depth) {
            let unused = choice.begin_second_pass(fork);
            seen.extend(passes(choice, values));
            choice.end_second_pass(fork, unused);
        }
        seen
    }

    #[test]
    fn values_of_one_condition_go_together_and_those_of_two_combine() {
        let mut choice = Choice::default();
        let (one, another) = (choice.junction(), choice.junction());
        let [letter, digit, sign] = [
            joined("a", "b", one),
            joined("1", "2", one),
            joined("+", "-", another),
        ];
        assert_eq!(passes(&mut choice, &[&letter, &digit]), ["a1", "b2"]);
        assert_eq!(
            passes(&mut choice, &[&letter, &sign]),
            ["a+", "a-", "b+", "b-"]
        );
    }

    #[test]
    fn equal_sides_leave_no_alternative() {
        let choice = Choice::default();
        assert!(joined("a", "a", choice.junction()).is_settled());
        assert!(!choice.has_alternatives());
    }

    #[test]
    fn a_side_that_is_taken_settles_all_of_its_values() {
        let choice = Choice::default();
        let at = choice.junction();
        let (letter, mut digit) = (joined("a", "b", at), joined("1", "2", at));
        letter.pick(&choice);
        digit.narrow(&choice);
        assert_eq!(digit, "1".into());
    }

    #[test]
    fn the_first_sides_values_are_kept_at_the_bound() {
        let choice = Choice::default();
        let mut values = Alternatives::from(0);
        for next in 1..3 * MAX_ALTERNATIVES {
            values.join(&next.into(), choice.junction());
        }
        assert!(values.all().into_iter().copied().eq(0..MAX_ALTERNATIVES));
    }

    #[test]
    fn a_name_that_one_side_binds_may_be_unbound() {
        let choice = Choice::default();
        let (mut without, mut with) = (Bindings::default(), Bindings::default());
        with.set("name", 1);
        without.join(&with, choice.junction());
        assert_eq!(without.save("name").all(), [&None, &Some(1)]);
    }
}
