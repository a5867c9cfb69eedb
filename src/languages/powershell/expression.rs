//! Expressions, and the words of commands.

use poshtree::v2::{Node, NodeKind};

use super::operators;
use super::session::Session;
use super::value::Value;
use super::words::{Piece, Word};
use crate::base::Arg;
use crate::base::Truth;
use crate::base::bounds::MAX_COMMAND_BYTES;
use crate::process::Limit;
use crate::process::{Branching, Follow};

/// A script block without its braces.
pub fn inside(block: &str) -> &str {
    block
        .strip_prefix('{')
        .and_then(|block| block.strip_suffix('}'))
        .unwrap_or_default()
}

impl Session<'_, '_> {
    pub fn evaluate(&mut self, node: &Node, source: &str) -> Value {
        let world = self.world;
        match &node.kind {
            NodeKind::Variable(name) => self.variable(name),
            NodeKind::Number(text) | NodeKind::BareWord(text) | NodeKind::TypeExpression(text) => {
                Value::of(text)
            }
            NodeKind::StringLiteral { value, .. } => {
                let mut word = Word::default();
                word.add_string(value);
                self.word(&word)
            }
            NodeKind::Paren(inner) | NodeKind::SubExpression(inner) => {
                Value::collect(self.output_of(inner, source))
            }
            NodeKind::ScriptBlockExpression(_) => {
                Value::Block(inside(&source[node.span.start..node.span.end]).into())
            }
            NodeKind::Array(statements) => Value::List(
                statements
                    .iter()
                    .flat_map(|statement| self.output_of(statement, source))
                    .collect(),
            ),
            NodeKind::ArrayLiteral(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.evaluate(item, source))
                    .collect(),
            ),
            NodeKind::Hashtable(fields) => {
                let field = |(key, value): &(Node, Node)| {
                    (
                        self.evaluate(key, source).text(world),
                        self.evaluate(value, source),
                    )
                };
                Value::Table(fields.iter().map(field).collect())
            }
            NodeKind::Cast { type_name, operand } => match (
                type_name.to_lowercase().as_str(),
                self.evaluate(operand, source),
            ) {
                ("void", _) => Value::Null,
                (_, value) => value,
            },
            NodeKind::Unary { op, operand } => {
                let operand = self.evaluate(operand, source);
                match op.to_lowercase().as_str() {
                    "!" | "-not" => Value::decided(!operand.truth(world)),
                    "-" => Value::of(format!("-{}", operand.text(world))),
                    _ => Value::derived(&[operand], world),
                }
            }
            NodeKind::Binary { op, left, right } => {
                let left = self.evaluate(left, source);
                let goes_on = match op.to_lowercase().trim_start_matches('-') {
                    "and" => left.truth(world),
                    "or" => !left.truth(world),
                    _ => Truth::Yes,
                };
                let mut value = Value::unknown();
                match goes_on {
                    Truth::Yes => value = self.evaluate(right, source),
                    Truth::Maybe => self.for_value(|session| {
                        session.may_run(|session| value = session.evaluate(right, source))
                    }),
                    Truth::No => {}
                }
                let right = value;
                self.bounded(operators::apply(op, left, right, world))
            }
            NodeKind::Ternary {
                condition,
                if_true,
                if_false,
            } => {
                let truth = self.evaluate(condition, source).truth(world);
                let holds = self.process.choice.decide(truth);
                self.evaluate(if holds { if_true } else { if_false }, source)
            }
            NodeKind::Index { target, index } => {
                let (target, index) = (self.evaluate(target, source), self.evaluate(index, source));
                self.index(target, &index)
            }
            NodeKind::MemberAccess { target, member, .. } => {
                let target = self.evaluate(target, source);
                self.property(target, &member.to_lowercase())
            }
            NodeKind::InvokeMember {
                target,
                member,
                is_static,
                args,
            } => {
                let target = self.evaluate(target, source);
                let arguments: Vec<_> = args
                    .iter()
                    .flat_map(|argument| match &argument.kind {
                        NodeKind::ArrayLiteral(items) => items.iter().collect(),
                        _ => vec![argument],
                    })
                    .collect();
                let arguments: Vec<_> = arguments
                    .into_iter()
                    .map(|argument| self.evaluate(argument, source))
                    .collect();
                let spelled = &source[node.span.start..node.span.end];
                self.method(
                    spelled,
                    target,
                    &member.to_lowercase(),
                    *is_static,
                    &arguments,
                )
            }
            NodeKind::Command { .. }
            | NodeKind::Pipeline(_)
            | NodeKind::If { .. }
            | NodeKind::Script(_) => Value::collect(self.output_of(node, source)),
            _ => Value::unknown(),
        }
    }

    /// A value that is added to itself doubles each time.
    fn bounded(&mut self, value: Value) -> Value {
        let size = match &value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.len() * 16,
            _ => 0,
        };
        if size > MAX_COMMAND_BYTES {
            self.process.budget.exceed(Limit::Words);
        }
        value
    }

    fn index(&mut self, target: Value, index: &Value) -> Value {
        if matches!(target, Value::Table(_)) {
            return self.property(target, &index.text(self.world).to_lowercase());
        }
        let items = target.items();
        match index
            .number(self.world)
            .filter(|_| !matches!(target, Value::Text(_)))
        {
            Some(position) => {
                let position = if position < 0 {
                    items.len() as i64 + position
                } else {
                    position
                };
                usize::try_from(position)
                    .ok()
                    .and_then(|position| items.get(position))
                    .cloned()
                    .unwrap_or(Value::Null)
            }
            None => Value::derived(&items, self.world),
        }
    }

    pub fn word(&mut self, word: &Word) -> Value {
        if let [Piece::Expression(expression)] = word.pieces[..] {
            return match expression.starts_with('{') {
                true => Value::Block(inside(expression).into()),
                false => Value::collect(self.run(expression)),
            };
        }
        let mut whole = Arg::default();
        for piece in &word.pieces {
            match piece {
                Piece::Literal(text) => whole.text += text,
                Piece::Expression(expression) => {
                    let part = Value::collect(self.run(expression)).arg(self.world);
                    if whole.is_empty()
                        && (part.is_empty() || !part.is_known())
                        && !expression.starts_with("$(")
                    {
                        whole.blind = Some(expression.trim_start_matches('$').into());
                    }
                    whole.swept |= part.swept;
                    whole.text += &part.text;
                }
            }
        }
        self.bounded(Value::Text(whole))
    }
}
