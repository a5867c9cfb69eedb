//! The variables that a project's settings see, and the databases that variables name.

use std::collections::BTreeMap;

use super::address::{Address, Parts};
use crate::base::database::Engine;
use crate::base::text::{self, among};

/// Words in the name of a variable for a database that tools make and drop as they go.
const THROWAWAY: &str = "test testing shadow e2e ci";
const ENVIRONMENTS: &str = "APP_ENV RAILS_ENV RACK_ENV MIX_ENV FLASK_ENV DJANGO_SETTINGS_MODULE";

#[derive(Clone, Default)]
pub struct Variables(pub BTreeMap<String, String>);

/// An address, with the name of the variable that gave it.
pub type Named = (String, Address);

impl Variables {
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.0.get(name).map(String::as_str);
        value.filter(|value| !value.is_empty())
    }

    pub fn select_production(&self) -> bool {
        let mut environments = ENVIRONMENTS.split(' ').filter_map(|name| self.get(name));
        environments.any(text::names_production)
    }

    /// Fills in `${NAME}`, `${NAME:-default}`, Spring's `${NAME:default}`, and `$NAME` where that is set.
    pub fn expand(&self, template: &str) -> String {
        let mut pieces = template.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        let name_length = |text: &str| {
            let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            end.unwrap_or(text.len())
        };
        for piece in pieces {
            let braced = piece.strip_prefix('{').and_then(|it| it.split_once('}'));
            let (reference, rest) = braced.unwrap_or_else(|| piece.split_at(name_length(piece)));
            let (name, default) = reference.split_at(name_length(reference));
            let default = default.trim_start_matches(':').trim_start_matches('-');
            match self.get(name).or(braced.map(|_| default)) {
                Some(value) => expanded.extend([value, rest]),
                None => expanded.extend(["$", piece]),
            }
        }
        expanded
    }

    /// The databases in `defined`: each URL, and each group such as `DB_HOST`, `DB_NAME` and `DB_USER`.
    pub fn addresses_in(&self, defined: &[(String, String)]) -> Vec<Named> {
        let (mut groups, mut urls) = (BTreeMap::<String, Parts>::new(), Vec::new());
        for (name, value) in defined {
            let words = match name
                .strip_prefix("PG")
                .filter(|rest| !rest.starts_with('_'))
            {
                Some(rest) => vec!["pg".to_owned(), rest.to_lowercase()],
                None => text::name_words(name),
            };
            let Some((key, group)) = words.split_last() else {
                continue;
            };
            if words.iter().any(|word| among(word, THROWAWAY)) {
                continue;
            }
            let mut url = Parts::default();
            if value.contains("://") && url.set_url(&self.expand(value)) {
                urls.push((name.clone(), url));
            } else if let Some(last) = group.last() {
                let names_an_engine = Engine::named_in(last).is_some();
                if names_an_engine || among(last, "db database sql") {
                    let parts = groups.entry(group.join("_")).or_default();
                    parts.set("engine", if names_an_engine { last } else { "" });
                    parts.set(key, &self.expand(value));
                }
            }
        }
        let named = |(name, parts): (String, Parts)| {
            let addresses = parts.addresses().into_iter();
            addresses.map(move |address| (name.clone(), address))
        };
        urls.into_iter().chain(groups).flat_map(named).collect()
    }
}
