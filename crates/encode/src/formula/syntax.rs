//! The text of a formula as a tree, with R's precedence.

use std::fmt;
use std::ops::Range;

use crate::{cell, limits};

/// The bytes of the formula that are at fault, and why.
pub(super) type Fault = (Range<usize>, String);

#[derive(Debug)]
pub(super) struct Node {
    pub shape: Shape,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Shape {
    Name(String),
    Number(f64),
    Quoted(String),
    Dot,
    Negated(Box<Node>),
    Bracketed(Box<Node>),
    /// Operands of one precedence. It is flat, so that a long sum is not a deep tree.
    Chain(Box<Node>, Vec<(char, Node)>),
    /// A function, and its arguments with any names.
    Call(String, Vec<(Option<String>, Node)>),
}

/// Operators from the loosest to the tightest. A leading minus and `^` bind tighter still.
const PRECEDENCE: [&str; 3] = ["+-", "*/", ":"];

/// The left side, if there is one, and the right side.
pub(super) fn parse(text: &str) -> Result<(Option<Node>, Node), Fault> {
    let mut parser = Parser { text, at: 0, depth: 0 };
    let first = if parser.peek() == Some('~') { None } else { Some(parser.chain(0)?) };
    let sides = match (parser.eat("~"), first) {
        (None, Some(right)) => (None, right),
        (_, left) => (left, parser.chain(0)?),
    };
    match parser.peek() {
        None => Ok(sides),
        Some('|') => {
            Err(parser.here("random effects are not supported; --cluster allows for grouped rows"))
        }
        Some(')') => Err(parser.here("this bracket closes nothing")),
        Some(_) => Err(parser.here(
            "an operator is expected here; put a name with spaces or symbols in `backticks`",
        )),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken = &self.rest()[..bytes];
        self.at = self.start() + bytes;
        taken
    }

    fn eat(&mut self, any_of: &str) -> Option<char> {
        self.peek().filter(|&c| any_of.contains(c)).inspect(|c| _ = self.take(c.len_utf8()))
    }

    fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest
            .find(|c: char| !c.is_alphanumeric() && c != '.' && c != '_')
            .unwrap_or(rest.len())]
    }

    fn here(&self, problem: &str) -> Fault {
        let length = self.word().len().max(self.peek().map_or(0, char::len_utf8));
        (self.start()..self.start() + length, problem.to_owned())
    }

    fn chain(&mut self, level: usize) -> Result<Node, Fault> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.operand() };
        let (first, mut rest) = (self.chain(level + 1)?, Vec::new());
        while let Some(operator) = self.eat(operators) {
            rest.push((operator, self.chain(level + 1)?));
        }
        let span = first.span.start..self.at;
        Ok(if rest.is_empty() {
            first
        } else {
            Node { shape: Shape::Chain(Box::new(first), rest), span }
        })
    }

    fn operand(&mut self) -> Result<Node, Fault> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.here(&format!("this is nested more than {} deep", limits::NESTING)));
        }
        let start = self.start();
        let shape = if self.eat("-").is_some() {
            Shape::Negated(Box::new(self.operand()?))
        } else {
            self.atom()?
        };
        let mut node = Node { shape, span: start..self.at };
        if self.eat("^").is_some() {
            let shape = Shape::Chain(Box::new(node), vec![('^', self.operand()?)]);
            node = Node { shape, span: start..self.at };
        }
        self.depth -= 1;
        Ok(node)
    }

    fn atom(&mut self) -> Result<Shape, Fault> {
        let start = self.start();
        if let Some(quote) = self.eat("`\"'") {
            let unclosed = || (start..self.text.len(), format!("this {quote} is never closed"));
            let (inside, _) = self.text[self.at..].split_once(quote).ok_or_else(unclosed)?;
            self.at += inside.len() + 1;
            return Ok(if quote == '`' {
                Shape::Name(inside.to_owned())
            } else {
                Shape::Quoted(inside.to_owned())
            });
        }
        if self.eat("(").is_some() {
            let inside = self.chain(0)?;
            return self.close(start).map(|()| Shape::Bracketed(Box::new(inside)));
        }
        if let Ok((number, length)) = fast_float2::parse_partial(self.rest())
            && length >= self.word().len()
            && !self.rest().starts_with(|c: char| c.is_alphabetic() || c == '+')
        {
            self.take(length);
            return Ok(Shape::Number(number));
        }
        match self.take(self.word().len()) {
            "" => Err(self.here("a term is expected here")),
            "." => Ok(Shape::Dot),
            name if self.peek() == Some('(') => Ok(Shape::Call(name.to_owned(), self.arguments()?)),
            name => Ok(Shape::Name(name.to_owned())),
        }
    }

    fn arguments(&mut self) -> Result<Vec<(Option<String>, Node)>, Fault> {
        let (opening, mut arguments) = (self.start(), Vec::new());
        self.take(1);
        while arguments.is_empty() || self.eat(",").is_some() {
            let node = self.chain(0)?;
            arguments.push(match &node.shape {
                Shape::Name(name) if self.eat("=").is_some() => {
                    (Some(name.clone()), self.chain(0)?)
                }
                _ => (None, node),
            });
        }
        self.close(opening).map(|()| arguments)
    }

    fn close(&mut self, opening: usize) -> Result<(), Fault> {
        match (self.eat(")"), self.peek()) {
            (Some(_), _) => Ok(()),
            (None, None) => Err((opening..opening + 1, "this bracket is never closed".to_owned())),
            (None, Some('|')) => {
                Err(self
                    .here("random effects are not supported; --cluster allows for grouped rows"))
            }
            (None, Some(_)) => Err(self.here("an operator or a closing bracket is expected here")),
        }
    }
}

/// The node as R prints it, but without backticks, so that a term's name does not depend on how it was typed.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.shape {
            Shape::Name(name) => write!(out, "{name}"),
            Shape::Number(number) => write!(out, "{}", cell::format(*number)),
            Shape::Quoted(text) => write!(out, "\"{text}\""),
            Shape::Dot => write!(out, "."),
            Shape::Negated(inside) => write!(out, "-{inside}"),
            Shape::Bracketed(inside) => write!(out, "({inside})"),
            Shape::Chain(first, rest) => {
                write!(out, "{first}")?;
                rest.iter().try_for_each(|(operator, node)| match operator {
                    '+' | '-' | '*' => write!(out, " {operator} {node}"),
                    _ => write!(out, "{operator}{node}"),
                })
            }
            Shape::Call(name, arguments) => {
                let show = |(key, node): &(Option<String>, Node)| {
                    key.as_ref().map_or_default(|key| format!("{key} = ")) + &node.to_string()
                };
                write!(out, "{name}({})", arguments.iter().map(show).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
