//! Reads a justfile: its variables, settings and recipes.

use std::collections::HashMap;

use crate::base::bounds::MAX_MAKE_INCLUDE_DEPTH;
use crate::base::path_style::PathStyle;
use crate::process::Process;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(String),
    Text(String),
    /// Backticks, whose command's output is the value.
    Command(String),
    Symbol(char),
}

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Vec<Token>>,
    pub is_exported: bool,
    /// It takes all the arguments that are left.
    pub is_variadic: bool,
}

pub struct Dependency {
    pub recipe: String,
    pub arguments: Vec<Token>,
    /// It stands after `&&`.
    pub runs_afterwards: bool,
}

#[derive(Default)]
pub struct Recipe {
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<Dependency>,
    /// The names of its attributes, such as `no-cd`, and the first argument of each.
    pub attributes: HashMap<String, String>,
    pub lines: Vec<String>,
}

pub struct Variable {
    pub name: String,
    pub value: Vec<Token>,
    pub is_exported: bool,
}

#[derive(Default)]
pub struct Justfile {
    pub variables: Vec<Variable>,
    /// One that is only switched on has an empty value.
    pub settings: HashMap<String, String>,
    pub aliases: HashMap<String, String>,
    /// The first of the file itself, and not of an import.
    pub first_recipe: Option<String>,
    /// Those for different kinds of Unix may have one name.
    pub recipes: Vec<(String, Recipe)>,
}

impl Justfile {
    pub fn read(&mut self, process: &Process, source: &str, depth: usize) {
        let mut attributes = HashMap::new();
        let lines = source.lines().filter(|line| {
            !line.trim_start().starts_with('#') || line.trim_start().starts_with("#!")
        });
        let source = lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
        let mut is_in_recipe = false;
        for line in source
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
        {
            if line.starts_with([' ', '\t']) {
                if is_in_recipe && let Some((_, recipe)) = self.recipes.last_mut() {
                    recipe.lines.push(line.to_owned());
                }
                continue;
            }
            is_in_recipe = false;
            let tokens = tokens(line);
            match &tokens[..] {
                [Token::Symbol('['), rest @ ..] => attributes.extend(attributes_in(rest)),
                [Token::Name(word), .., Token::Text(file)]
                    if word == "import" && depth < MAX_MAKE_INCLUDE_DEPTH =>
                {
                    self.read(process, &process.read(file).unwrap_or_default(), depth + 1);
                }
                _ if self.assigns(&tokens) => {}
                [Token::Symbol('@'), Token::Name(name), rest @ ..]
                | [Token::Name(name), rest @ ..] => {
                    let recipe = Recipe::with_head(rest, std::mem::take(&mut attributes));
                    let recipe = recipe.filter(|recipe| recipe.is_for(process.world.style));
                    is_in_recipe = recipe.is_some();
                    if is_in_recipe && depth == 0 {
                        self.first_recipe.get_or_insert_with(|| name.clone());
                    }
                    self.recipes
                        .extend(recipe.map(|recipe| (name.clone(), recipe)));
                }
                _ => {}
            }
        }
    }

    /// Takes in a variable, a setting or an alias, if the line is one.
    fn assigns(&mut self, tokens: &[Token]) -> bool {
        let (keyword, name, value) = match tokens {
            [
                Token::Name(name),
                Token::Symbol(':'),
                Token::Symbol('='),
                value @ ..,
            ] => ("", name, value),
            [
                Token::Name(keyword),
                Token::Name(name),
                Token::Symbol(':'),
                Token::Symbol('='),
                value @ ..,
            ] => (keyword.as_str(), name, value),
            [Token::Name(keyword), Token::Name(name)] => (keyword.as_str(), name, &[][..]),
            _ => return false,
        };
        match (keyword, value) {
            ("set", [Token::Name(off)]) if off == "false" => {}
            ("set", _) => drop(self.settings.insert(name.clone(), first_text(value))),
            ("alias", [Token::Name(recipe)]) => {
                drop(self.aliases.insert(name.clone(), recipe.clone()))
            }
            (_, []) => {}
            _ => self.variables.push(Variable {
                name: name.clone(),
                value: value.to_vec(),
                is_exported: keyword == "export",
            }),
        }
        true
    }
}

impl Recipe {
    fn is_for(&self, style: PathStyle) -> bool {
        let has = |names: &[&str]| names.iter().any(|name| self.attributes.contains_key(*name));
        match (has(&["windows"]), has(&["unix", "linux", "macos"])) {
            (true, false) => style.is_windows(),
            (false, true) => !style.is_windows(),
            _ => true,
        }
    }

    /// From the tokens after its name.
    fn with_head(mut tokens: &[Token], attributes: HashMap<String, String>) -> Option<Self> {
        let mut recipe = Self {
            attributes,
            ..Self::default()
        };
        let mut next = Parameter::default();
        loop {
            match tokens.split_off_first()? {
                Token::Symbol(':') => break,
                Token::Symbol('$') => next.is_exported = true,
                Token::Symbol('+' | '*') => next.is_variadic = true,
                Token::Symbol('=') => {
                    recipe.parameters.last_mut()?.default = Some(take_value(&mut tokens).to_vec())
                }
                Token::Name(name) => recipe.parameters.push(Parameter {
                    name: name.clone(),
                    ..std::mem::take(&mut next)
                }),
                _ => return None,
            }
        }
        let mut runs_afterwards = false;
        while let Some(token) = tokens.first() {
            runs_afterwards |= *token == Token::Symbol('&');
            let length = if *token == Token::Symbol('(') {
                value_length(tokens)
            } else {
                1
            };
            if let [Token::Symbol('('), Token::Name(name), arguments @ .., _]
            | [Token::Name(name), arguments @ ..] = tokens.split_off(..length)?
            {
                recipe.dependencies.push(Dependency {
                    recipe: name.clone(),
                    arguments: arguments.to_vec(),
                    runs_afterwards,
                });
            }
        }
        Some(recipe)
    }
}

/// Takes a string, a name, a call or an expression in brackets.
pub fn take_value<'t>(tokens: &mut &'t [Token]) -> &'t [Token] {
    tokens.split_off(..value_length(tokens)).unwrap_or_default()
}

fn value_length(tokens: &[Token]) -> usize {
    let start = usize::from(matches!(tokens, [Token::Name(_), Token::Symbol('('), ..]));
    let mut open = 0;
    let closes = |token: &Token| {
        open += i32::from(*token == Token::Symbol('(')) - i32::from(*token == Token::Symbol(')'));
        open <= 0
    };
    tokens[start..]
        .iter()
        .position(closes)
        .map_or(tokens.len(), |at| start + at + 1)
}

fn attributes_in(tokens: &[Token]) -> impl Iterator<Item = (String, String)> {
    tokens
        .split(|token| *token == Token::Symbol(','))
        .filter_map(|attribute| match attribute {
            [Token::Name(name), rest @ ..] => Some((name.clone(), first_text(rest))),
            _ => None,
        })
}

fn first_text(tokens: &[Token]) -> String {
    let mut texts = tokens.iter().filter_map(|token| match token {
        Token::Text(text) => Some(text.clone()),
        _ => None,
    });
    texts.next().unwrap_or_default()
}

pub fn tokens(mut line: &str) -> Vec<Token> {
    let is_name = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    let mut tokens = Vec::new();
    while let Some(first) = line.chars().next().filter(|first| *first != '#') {
        let after = &line[first.len_utf8()..];
        line = match first {
            '"' | '\'' | '`' => {
                let closes =
                    |(at, _): &(usize, &str)| first != '"' || !after[..*at].ends_with('\\');
                let end = after
                    .match_indices(first)
                    .find(closes)
                    .map_or(after.len(), |(at, _)| at);
                let (text, rest) = (&after[..end], after.get(end + 1..).unwrap_or_default());
                tokens.push(if first == '`' {
                    Token::Command(text.into())
                } else {
                    Token::Text(text.into())
                });
                rest
            }
            _ if is_name(first) => {
                let (name, rest) =
                    line.split_at(line.find(|letter| !is_name(letter)).unwrap_or(line.len()));
                tokens.push(Token::Name(name.into()));
                rest
            }
            _ => {
                tokens.extend((!first.is_whitespace()).then_some(Token::Symbol(first)));
                after
            }
        };
    }
    tokens
}
