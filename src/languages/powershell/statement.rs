//! Statements: pipelines, conditions and loops.

use poshtree::v2::{Node, NodeKind};

use super::quotes::with_plain_marks;
use super::session::Session;
use super::value::Value;
use crate::base::Truth;
use crate::effects::{Coverage, Gap};
use crate::process::{Branching, Flow, Follow, Joint, Status};

pub fn text_of<'a>(node: &Node, source: &'a str) -> &'a str {
    source
        .get(node.span.start..node.span.end)
        .unwrap_or_default()
}

impl Session<'_, '_> {
    pub fn run(&mut self, source: &str) -> Vec<Value> {
        let mut output = Vec::new();
        if self.process.budget.descend() {
            let source = &with_plain_marks(source);
            let tree = self.tree(source);
            output = self.output_of(&tree, source);
            self.process.budget.depth -= 1;
        }
        output
    }

    /// Runs a script block with `$_` set.
    pub fn run_on(&mut self, block: &str, item: Value) -> Vec<Value> {
        let outer = self.locals.variables.save("_");
        self.locals.variables.set("_", item);
        let output = self.until_return(|session| session.run(block));
        self.locals.variables.restore("_", outer);
        output
    }

    /// Follows `node` for a statement that uses its output.
    pub fn output_of(&mut self, node: &Node, source: &str) -> Vec<Value> {
        self.for_value(|session| session.statement(node, source))
    }

    fn sequence(&mut self, statements: &[Node], source: &str) -> Vec<Value> {
        let (mut output, mut latest) = (Vec::new(), Vec::new());
        for statement in statements {
            if !self.is_running() {
                break;
            }
            // The library takes a redirection that follows an expression for a command of its own.
            let is_redirection = text_of(statement, source)
                .trim_start_matches(['1', '2', '*'])
                .starts_with('>');
            let input = if is_redirection {
                std::mem::take(&mut latest)
            } else {
                Vec::new()
            };
            output.append(&mut latest);
            self.step(|session| latest.extend(session.stage(statement, source, input.clone())));
        }
        output.append(&mut latest);
        output
    }

    fn stage(&mut self, node: &Node, source: &str, input: Vec<Value>) -> Vec<Value> {
        match node.kind {
            NodeKind::Command { .. } => self.command(text_of(node, source), input),
            _ => self.statement(node, source),
        }
    }

    fn statement(&mut self, node: &Node, source: &str) -> Vec<Value> {
        self.process.count_step();
        match &node.kind {
            NodeKind::Script(statements) => self.sequence(statements, source),
            NodeKind::Pipeline(stages) => stages.iter().fold(Vec::new(), |input, stage| {
                self.for_value(|session| session.stage(stage, source, input))
            }),
            NodeKind::Command { .. } => self.stage(node, source, Vec::new()),
            NodeKind::PipelineChain { .. } => self.chain(node, source),
            NodeKind::Assignment { target, op, value } => {
                self.assign(target, op, value, source);
                Vec::new()
            }
            NodeKind::If {
                conditions,
                blocks,
                else_block,
            } => self.conditional(conditions, blocks, else_block.as_deref(), source),
            NodeKind::ForEach {
                variable,
                iterable,
                body,
            } => self.each(text_of(variable, source), iterable, body, source),
            NodeKind::Try {
                body,
                catches,
                finally_block,
            } => {
                let (mut output, mut handled) = (Vec::new(), Vec::new());
                self.attempt(
                    |session| output = session.statement(body, source),
                    catches,
                    |session, catch| handled.extend(session.parts(catch, source)),
                );
                output.append(&mut handled);
                if let Some(block) = finally_block {
                    self.in_any_case(|session| output.extend(session.statement(block, source)));
                }
                output
            }
            NodeKind::Function { name, .. } => {
                self.locals
                    .functions
                    .set(name.to_lowercase(), text_of(node, source).into());
                Vec::new()
            }
            NodeKind::Flow { keyword, value } => self.leave(keyword, value.as_deref(), source),
            NodeKind::Switch { input, cases, .. } => {
                let item = Value::collect(self.output_of(input, source));
                let mut blocks = Vec::new();
                for case in cases {
                    collect_blocks(case, source, &mut blocks);
                }
                let mut output = Vec::new();
                for block in blocks {
                    self.may_run(|session| output.extend(session.run_on(block, item.clone())));
                }
                output
            }
            // How often these run cannot be known, so each part is followed once.
            NodeKind::While { .. } | NodeKind::DoWhile { .. } | NodeKind::For { .. } => {
                let mut output = Vec::new();
                self.may_run(|session| {
                    session.whole_loop(|session| {
                        session.round(|session| output = session.parts(node, source))
                    })
                });
                output
            }
            NodeKind::Labeled { .. } => self.parts(node, source),
            NodeKind::ParamBlock(_) | NodeKind::Using { .. } | NodeKind::EnumDefinition { .. } => {
                Vec::new()
            }
            NodeKind::Error(_) | NodeKind::ClassDefinition { .. } => {
                self.process.report(Coverage::Partial(Gap::Code));
                Vec::new()
            }
            _ => {
                self.process.status = Status::Success;
                self.evaluate(node, source).unrolled()
            }
        }
    }

    fn parts(&mut self, node: &Node, source: &str) -> Vec<Value> {
        let mut output = Vec::new();
        node.for_each_child(&mut |part| {
            if self.is_running() {
                output.extend(self.statement(part, source));
            }
        });
        output
    }

    /// Follows pipelines that are joined by `&&` and `||`.
    fn chain(&mut self, mut node: &Node, source: &str) -> Vec<Value> {
        let mut links = Vec::new();
        while let NodeKind::PipelineChain { left, op, right } = &node.kind {
            links.push((if op == "&&" { Joint::And } else { Joint::Or }, &**right));
            node = left;
        }
        links.push((Joint::First, node));
        let mut output = Vec::new();
        let outcome = self.list(links.iter().rev(), |session, pipeline| {
            output.extend(session.statement(pipeline, source));
            session.outcome()
        });
        self.go_on(outcome);
        output
    }

    fn leave(&mut self, keyword: &str, value: Option<&Node>, source: &str) -> Vec<Value> {
        let output = value.map_or_else(Vec::new, |value| self.output_of(value, source));
        match keyword.to_lowercase().as_str() {
            "break" => self.control.flow = Flow::Break,
            "continue" => self.control.flow = Flow::Continue,
            "return" => self.control.flow = Flow::Return,
            "throw" => self.control.flow = Flow::Throw,
            _ => self.exit(output.first()),
        }
        output
    }

    fn truth_of(&mut self, condition: &Node, source: &str) -> Truth {
        Value::collect(self.output_of(condition, source)).truth(self.world)
    }

    fn conditional(
        &mut self,
        conditions: &[Node],
        blocks: &[Node],
        otherwise: Option<&Node>,
        source: &str,
    ) -> Vec<Value> {
        let clauses = conditions.iter().map(Some).zip(blocks);
        let mut output = Vec::new();
        self.first_that_holds(
            clauses.chain(otherwise.map(|block| (None, block))),
            |session, (condition, _)| {
                let truth =
                    condition.map_or(Truth::Yes, |condition| session.truth_of(condition, source));
                session.split(truth)
            },
            |session, (_, block)| output.extend(session.statement(block, source)),
        );
        output
    }

    fn each(&mut self, variable: &str, iterable: &Node, body: &Node, source: &str) -> Vec<Value> {
        let items = Value::List(self.output_of(iterable, source)).items();
        let mut output = Vec::new();
        self.whole_loop(|session| {
            for item in items {
                if !session.is_running() {
                    break;
                }
                session.for_item(item, |session, item| {
                    session.set_variable(variable, item);
                    session.round(|session| output.extend(session.statement(body, source)));
                });
            }
        });
        output
    }

    /// An item that is not known stands for any number of them, which may be none.
    pub fn for_item(&mut self, item: Value, follow: impl FnOnce(&mut Self, Value)) {
        if item == Value::unknown() {
            self.may_run(|session| follow(session, item));
        } else {
            follow(self, item);
        }
    }

    fn assign(&mut self, target: &Node, operator: &str, value: &Node, source: &str) {
        let mut value = match &value.kind {
            NodeKind::Array(_) => self.evaluate(value, source),
            NodeKind::If {
                conditions,
                blocks,
                else_block,
            } => {
                let chosen = conditions.iter().position(|condition| {
                    let truth = self.truth_of(condition, source);
                    self.process.choice.decide(truth)
                });
                let block = chosen.map_or(else_block.as_deref(), |chosen| blocks.get(chosen));
                block.map_or(Value::Null, |block| {
                    Value::collect(self.output_of(block, source))
                })
            }
            _ => Value::collect(self.output_of(value, source)),
        };
        if let Some(operator) = operator
            .strip_suffix('=')
            .filter(|operator| !operator.is_empty())
        {
            value =
                super::operators::apply(operator, self.evaluate(target, source), value, self.world);
        }
        self.store(target, value, source);
    }

    fn store(&mut self, target: &Node, value: Value, source: &str) {
        let (owner, key) = match &target.kind {
            NodeKind::Variable(name) => return self.set_variable(name, value),
            NodeKind::Cast { operand, .. } => return self.store(operand, value, source),
            NodeKind::ArrayLiteral(targets) => {
                for (target, value) in targets.iter().zip(value.items()) {
                    self.store(target, value, source);
                }
                return;
            }
            NodeKind::MemberAccess { target, member, .. } => (target, member.clone()),
            NodeKind::Index { target, index } => {
                (target, self.evaluate(index, source).text(self.world))
            }
            _ => return,
        };
        if let Value::Table(mut fields) = self.evaluate(owner, source) {
            fields.retain(|(name, _)| !name.eq_ignore_ascii_case(&key));
            fields.push((key, value));
            self.store(owner, Value::Table(fields), source);
        }
    }

    /// Runs a function, a script or a script block, whose own variables end with it.
    pub fn call(&mut self, code: &str, arguments: Vec<super::binding::Argument>) -> Vec<Value> {
        let code = &with_plain_marks(code);
        let tree = self.tree(code);
        let NodeKind::Script(statements) = &tree.kind else {
            return Vec::new();
        };
        let (mut declared, body) = match &statements[..] {
            [
                Node {
                    kind:
                        NodeKind::Function {
                            parameters, body, ..
                        },
                    ..
                },
            ] => (parameters.iter().collect::<Vec<_>>(), &**body),
            _ => (Vec::new(), &*tree),
        };
        body.for_each_child(&mut |child| {
            if let NodeKind::ParamBlock(parameters) = &child.kind {
                declared.extend(parameters);
            }
        });
        let outer = self.locals.variables.clone();
        self.bind_parameters(&declared, code, arguments);
        let mut output = Vec::new();
        self.deeper(|session| {
            output = session.until_return(|session| session.output_of(body, code))
        });
        self.locals.variables = outer;
        output
    }

    fn bind_parameters(
        &mut self,
        declared: &[&Node],
        code: &str,
        arguments: Vec<super::binding::Argument>,
    ) {
        let (mut values, mut switches) = (String::new(), String::new());
        for parameter in declared {
            let NodeKind::Parameter {
                attributes,
                name,
                default,
                ..
            } = &parameter.kind
            else {
                continue;
            };
            let is_switch = attributes
                .iter()
                .any(|attribute| text_of(attribute, code).to_lowercase().contains("switch"));
            *(if is_switch {
                &mut switches
            } else {
                &mut values
            }) += &format!("{} ", name[1..].to_lowercase());
            let default = default
                .as_ref()
                .map_or(Value::Null, |default| self.evaluate(default, code));
            self.set_variable(name, default);
        }
        let bound = super::binding::bind(&values, "", &switches, arguments);
        for (name, value) in bound.named {
            self.locals.variables.set(name, value);
        }
        self.locals.variables.set("args", Value::List(bound.rest));
    }
}

fn collect_blocks<'a>(node: &Node, source: &'a str, blocks: &mut Vec<&'a str>) {
    match node.kind {
        NodeKind::ScriptBlockExpression(_) => {
            blocks.push(super::expression::inside(text_of(node, source)))
        }
        _ => node.for_each_child(&mut |child| collect_blocks(child, source, blocks)),
    }
}
