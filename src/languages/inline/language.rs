use crate::base::text::among;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
}

impl Language {
    pub fn of_interpreter(name: &str) -> Option<Self> {
        match name {
            "ruby" => Some(Language::Ruby),
            "perl" => Some(Language::Perl),
            "php" => Some(Language::Php),
            name if name.starts_with("py") || name == "uv" => Some(Language::Python),
            name => {
                among(name, "node nodejs tsx ts-node deno bun npx").then_some(Language::JavaScript)
            }
        }
    }
}
