//! Statements: pipelines, conditions and loops.

use poshtree::v2::{Node, NodeKind};

use super::quotes::with_plain_marks;
use super::session::{Leaving, Session};
use super::value::Value;
use crate::effects::{Coverage, Gap};
use crate::process::Follow;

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
            output = self.statement(&tree, source);
            self.process.budget.depth -= 1;
        }
        output
    }

    /// Runs a script block with `$_` set.
    pub fn run_on(&mut self, block: &str, item: Value) -> Vec<Value> {
        let outer = self.variables.insert("_".into(), item);
        let output = self.run(block);
        self.leaving.take_if(|leaving| *leaving != Leaving::Script);
        self.variables
            .insert("_".into(), outer.unwrap_or(Value::Null));
        output
    }

    fn sequence(&mut self, statements: &[Node], source: &str) -> Vec<Value> {
        let (mut output, mut latest) = (Vec::new(), Vec::new());
        for statement in statements {
            if self.leaving.is_some() || self.process.budget.is_spent() {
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
            latest = self.stage(statement, source, input);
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

    pub fn statement(&mut self, node: &Node, source: &str) -> Vec<Value> {
        self.process.count_step();
        match &node.kind {
            NodeKind::Script(statements) => self.sequence(statements, source),
            NodeKind::Pipeline(stages) => stages
                .iter()
                .fold(Vec::new(), |input, stage| self.stage(stage, source, input)),
            NodeKind::Command { .. } => self.stage(node, source, Vec::new()),
            NodeKind::PipelineChain { left, op, right } => {
                let mut output = self.statement(left, source);
                output.extend(if op == "&&" {
                    self.statement(right, source)
                } else {
                    self.perhaps(|session| session.statement(right, source))
                });
                output
            }
            NodeKind::Assignment { target, op, value } => {
                self.assign(target, op, value, source);
                Vec::new()
            }
            NodeKind::If {
                conditions,
                blocks,
                else_block,
            } => self.branch(conditions, blocks, else_block.as_deref(), source),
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
                let mut output = self.statement(body, source);
                let leaving = self.leaving.take();
                for catch in catches {
                    output.extend(self.statement(catch, source));
                }
                output.extend(
                    finally_block
                        .iter()
                        .flat_map(|block| self.statement(block, source)),
                );
                self.leaving = self.leaving.or(leaving.filter(|_| catches.is_empty()));
                output
            }
            NodeKind::Function { name, .. } => {
                self.functions
                    .insert(name.to_lowercase(), text_of(node, source).into());
                Vec::new()
            }
            NodeKind::Flow { keyword, value } => {
                let output = value
                    .iter()
                    .flat_map(|value| self.statement(value, source))
                    .collect();
                self.leaving = Some(match keyword.to_lowercase().as_str() {
                    "break" => Leaving::Loop,
                    "continue" => Leaving::Round,
                    "return" => Leaving::Function,
                    _ => Leaving::Script,
                });
                output
            }
            NodeKind::Switch { input, cases, .. } => {
                let item = Value::collect(self.statement(input, source));
                let mut blocks = Vec::new();
                for case in cases {
                    collect_blocks(case, source, &mut blocks);
                }
                blocks
                    .iter()
                    .flat_map(|block| self.perhaps(|session| session.run_on(block, item.clone())))
                    .collect()
            }
            // How often these run cannot be known, so each part is followed once.
            NodeKind::While { .. }
            | NodeKind::DoWhile { .. }
            | NodeKind::For { .. }
            | NodeKind::Catch { .. }
            | NodeKind::Labeled { .. } => {
                let mut parts = Vec::new();
                node.for_each_child(&mut |part| parts.push(part));
                parts
                    .into_iter()
                    .flat_map(|part| self.perhaps(|session| session.statement(part, source)))
                    .collect()
            }
            NodeKind::ParamBlock(_) | NodeKind::Using { .. } | NodeKind::EnumDefinition { .. } => {
                Vec::new()
            }
            NodeKind::Error(_) | NodeKind::ClassDefinition { .. } => {
                self.process.report(Coverage::Partial(Gap::Code));
                Vec::new()
            }
            _ => self.evaluate(node, source).unrolled(),
        }
    }

    fn branch(
        &mut self,
        conditions: &[Node],
        blocks: &[Node],
        otherwise: Option<&Node>,
        source: &str,
    ) -> Vec<Value> {
        let (mut output, mut is_sure) = (Vec::new(), true);
        let mut chosen = otherwise;
        for (condition, block) in conditions.iter().zip(blocks) {
            match Value::collect(self.statement(condition, source)).truth(self.world) {
                Some(false) => {}
                Some(true) => {
                    chosen = Some(block);
                    break;
                }
                None => {
                    is_sure = false;
                    output.extend(self.perhaps(|session| session.statement(block, source)));
                }
            }
        }
        let follow = |session: &mut Self| {
            chosen
                .map(|block| session.statement(block, source))
                .unwrap_or_default()
        };
        output.extend(if is_sure {
            follow(self)
        } else {
            self.perhaps(follow)
        });
        output
    }

    fn each(&mut self, variable: &str, iterable: &Node, body: &Node, source: &str) -> Vec<Value> {
        let mut output = Vec::new();
        for item in Value::List(self.statement(iterable, source)).items(self.world) {
            self.set_variable(variable, item);
            output.extend(self.statement(body, source));
            self.leaving.take_if(|leaving| *leaving == Leaving::Round);
            if self.leaving.is_some() {
                break;
            }
        }
        self.leaving.take_if(|leaving| *leaving == Leaving::Loop);
        output
    }

    fn assign(&mut self, target: &Node, operator: &str, value: &Node, source: &str) {
        let mut value = match value.kind {
            NodeKind::Array(_) => self.evaluate(value, source),
            _ => Value::collect(self.statement(value, source)),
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
                for (target, value) in targets.iter().zip(value.items(self.world)) {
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
        let outer = self.variables.clone();
        self.bind_parameters(&declared, code, arguments);
        let mut output = Vec::new();
        self.deeper(|session| output = session.statement(body, code));
        self.leaving.take_if(|leaving| *leaving != Leaving::Script);
        self.variables = outer;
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
        self.variables.extend(bound.named);
        self.variables
            .insert("args".into(), Value::List(bound.rest));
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
