//! The languages of inline code.

use crate::base::table::keywords;

keywords! {
    Language {
        Python,
        #[serde(rename = "javascript")]
        JavaScript,
        Ruby,
        Perl,
        Php,
    }
}

impl Language {
    pub fn of_interpreter(name: &str) -> Option<Self> {
        match name {
            "ruby" => Some(Language::Ruby),
            "perl" => Some(Language::Perl),
            "php" => Some(Language::Php),
            "node" | "nodejs" | "tsx" | "ts-node" | "deno" | "bun" | "npx" => {
                Some(Language::JavaScript)
            }
            _ => (name.starts_with("py") || name == "uv").then_some(Language::Python),
        }
    }
}
