//! The names that a program imports.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::lexer::Token;
use super::library_rows::ModuleKind;
use super::value::Value;

impl Evaluator<'_, '_> {
    /// Python's `import` and `from`.
    pub fn import(&mut self, cursor: &mut Cursor) {
        let mut original = "";
        while !matches!(
            cursor.tokens,
            [] | [Token::Line(_) | Token::Symbol(";"), ..]
        ) {
            match cursor.tokens {
                [Token::Name("as"), Token::Name(name), ..] => {
                    self.assign(name, Value::Module(original.to_owned()));
                    cursor.next();
                }
                [Token::Name("import" | "from"), ..] => {}
                [Token::Name(name), ..] => {
                    self.is_opaque |= !self.is_module(name, ModuleKind::Inert);
                    original = name;
                }
                _ => {}
            }
            cursor.next();
        }
    }

    /// JavaScript's `const { rmSync: remove }` and `import { rm as remove }`.
    pub fn renames(&mut self, cursor: &mut Cursor) {
        while cursor.eat("}").is_none() && cursor.next().is_some() {
            if let [
                Token::Name(original),
                Token::Symbol(":") | Token::Name("as"),
                Token::Name(name),
                ..,
            ] = cursor.tokens
            {
                self.assign(name, Value::Module(format!(".{original}")));
            }
        }
    }
}
