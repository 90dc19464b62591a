//! The grammar of expressions.

use inbox_protocol::{MachineId, Param};

use super::expr::{Operator, Tally, Term};

/// Bounds the depth of the recursion here and in evaluation.
const MAX_BYTES: usize = 500;

pub(super) fn expression(text: &str) -> Result<Term, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("an expression has at most {MAX_BYTES} bytes"));
    }
    let mut parser = Parser { rest: text };
    let term = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(term) } else { Err(parser.expected("an operator")) }
}

/// A parameter's name without its unit.
pub(super) fn short_name(param: Param) -> &'static str {
    param.as_str().trim_end_matches("_ms")
}

pub(super) fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// One unit at a time: given the whole, `humantime` reads `2 30s` as `230s`, and can panic on overflow.
fn duration_millis(mut text: &str) -> Result<u128, String> {
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut millis = 0;
    while !text.is_empty() {
        let rest = text.trim_start_matches(in_number).trim_start_matches(|c| !in_number(c));
        let part = text[..text.len() - rest.len()].trim_end();
        let length = humantime::parse_duration(part).map_err(|error| error.to_string())?;
        if !length.subsec_nanos().is_multiple_of(1_000_000) {
            return Err(format!("`{part}` is not a whole number of milliseconds"));
        }
        millis += length.as_millis();
        text = rest;
    }
    Ok(millis)
}

fn binary(operator: Operator, left: Term, right: Term) -> Term {
    Term::Binary(operator, Box::new((left, right)))
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Result<Term, String> {
        self.chain([('+', Operator::Add), ('-', Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Result<Term, String> {
        self.chain([('*', Operator::Multiply), ('/', Operator::Divide)], Self::atom)
    }

    fn chain(
        &mut self,
        operators: [(char, Operator); 2],
        operand: fn(&mut Self) -> Result<Term, String>,
    ) -> Result<Term, String> {
        let mut term = operand(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|&(sign, _)| self.take(sign)) {
            term = binary(operator, term, operand(self)?);
        }
        Ok(term)
    }

    fn atom(&mut self) -> Result<Term, String> {
        if self.take('+') {
            self.atom()
        } else if self.take('-') {
            Ok(match self.atom()? {
                Term::Number(number) => Term::Number(-number),
                term => binary(Operator::Subtract, Term::Number(0), term),
            })
        } else if self.take('(') {
            self.before(')', Self::sum)
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            self.literal()
        } else {
            self.named()
        }
    }

    fn literal(&mut self) -> Result<Term, String> {
        let text = self.span(|c| in_name(c) || c == ' ' || c == '.').trim_end();
        let millis = match text.replace('_', "").parse::<u128>() {
            Ok(number) => number,
            Err(_) => duration_millis(text)?,
        };
        Ok(Term::Number(millis.try_into().unwrap_or(i64::MAX)))
    }

    fn named(&mut self) -> Result<Term, String> {
        let mut name = self.name()?;
        let mut machine = None;
        if self.take('.') {
            machine = Some(MachineId::from(name));
            name = self.name()?;
        }
        let param = Param::ALL.iter().find(|&&param| name == param.as_str() || name == short_name(param));
        match (self.take('('), param) {
            (true, _) if name == "wait" => Ok(Term::Wait(machine, Box::new(self.before(')', Self::sum)?))),
            (false, Some(&param)) => Ok(Term::Param(machine, param)),
            _ if machine.is_some() => Err(format!("`{name}` is not a parameter")),
            (true, _) => self.before(')', |parser| parser.call(name)),
            (false, None) if name == "now" => Ok(Term::Now),
            (false, None) => Ok(Term::Mark(name.into())),
        }
    }

    fn call(&mut self, function: &str) -> Result<Term, String> {
        Ok(match function {
            "min" => binary(Operator::Min, self.before(',', Self::sum)?, self.sum()?),
            "max" => binary(Operator::Max, self.before(',', Self::sum)?, self.sum()?),
            "timer" => Term::Timer(self.name()?.into()),
            "offers" => Term::Tally(Tally::Offers, self.name()?.into()),
            "carries" => Term::Tally(Tally::Carries, self.name()?.into()),
            "failures" => Term::Tally(Tally::Failures, self.name()?.into()),
            "notices" => Term::Tally(Tally::Notices, self.name()?.into()),
            "bounces" => Term::Tally(Tally::Bounces, self.name()?.into()),
            _ => {
                return Err(format!(
                    "`{function}` is not one of wait, min, max, timer, offers, carries, failures, notices and bounces"
                ));
            }
        })
    }

    /// Parses `inner`, and then the sign that must follow it.
    fn before(
        &mut self,
        sign: char,
        inner: impl FnOnce(&mut Self) -> Result<Term, String>,
    ) -> Result<Term, String> {
        let term = inner(self)?;
        if self.take(sign) { Ok(term) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn name(&mut self) -> Result<&'a str, String> {
        self.rest = self.rest.trim_start();
        match self.span(in_name) {
            "" => Err(self.expected("a number or a name")),
            name => Ok(name),
        }
    }

    fn span(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (span, rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        span
    }

    fn take(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest}`"),
        }
    }
}
