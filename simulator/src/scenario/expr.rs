//! Times, sizes and counts as arithmetic over a node's parameters.

use std::{borrow::Cow, cmp::Ordering, fmt, str::FromStr, sync::Arc};

use inbox_protocol::{MachineId, Millis, Param, Params};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, Visitor},
};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Label, parse};

/// A time, size or count, such as `t0 + wait(2) - 1ms`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr(Arc<(String, Term)>);

/// Two expressions and how they must compare, such as `queue_capacity >= 3`.
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Comparison {
    pub(crate) left: Expr,
    relation: &'static (&'static str, &'static [Ordering]),
    pub(crate) right: Expr,
}

/// Longer signs come first, so that `<=` is not taken for `<`.
const RELATIONS: &[(&str, &[Ordering])] = {
    use Ordering::{Equal, Greater, Less};
    &[
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("==", &[Equal]),
        ("!=", &[Less, Greater]),
        ("<", &[Less]),
        (">", &[Greater]),
    ]
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Number(i64),
    Param(Option<MachineId>, Param),
    Wait(Option<MachineId>, Box<Term>),
    Now,
    Mark(Label),
    Timer(MachineId),
    Tally(Tally, Label),
    Binary(Operator, Box<(Term, Term)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

/// What can be counted of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tally {
    Offers,
    Carries,
    Failures,
    Notices,
    Bounces,
}

/// Gives names their values. `None` is a value that does not exist at this point of the run.
pub(crate) trait Scope {
    fn params(&self, machine: Option<&MachineId>) -> Option<&Params>;

    fn now(&self) -> Option<Millis> {
        None
    }

    fn mark(&self, _: &Label) -> Option<Millis> {
        None
    }

    fn timer(&self, _: &MachineId) -> Option<Millis> {
        None
    }

    fn tally(&self, _: Tally, _: &Label) -> Option<u64> {
        None
    }
}

impl Scope for Params {
    fn params(&self, _: Option<&MachineId>) -> Option<&Params> {
        Some(self)
    }
}

impl Term {
    fn value(&self, scope: &dyn Scope) -> Option<i64> {
        let unsigned = match self {
            Self::Number(number) => return Some(*number),
            Self::Binary(operator, sides) => {
                return operator.apply(sides.0.value(scope)?, sides.1.value(scope)?);
            }
            Self::Param(machine, param) => scope.params(machine.as_ref())?.get(*param),
            Self::Wait(machine, n) => {
                let params = scope.params(machine.as_ref())?;
                let doublings = n.value(scope)?.clamp(1, 65) as u32 - 1;
                let wait = params.first_retry_ms.0.saturating_mul(2u64.saturating_pow(doublings));
                wait.min(params.last_retry_ms.0)
            }
            Self::Now => scope.now()?.0,
            Self::Mark(mark) => scope.mark(mark)?.0,
            Self::Timer(machine) => scope.timer(machine)?.0,
            Self::Tally(tally, label) => scope.tally(*tally, label)?,
        };
        Some(i64::try_from(unsigned).unwrap_or(i64::MAX))
    }

    fn collect<'a>(&'a self, terms: &mut Vec<&'a Self>) {
        terms.push(self);
        match self {
            Self::Binary(_, sides) => {
                sides.0.collect(terms);
                sides.1.collect(terms);
            }
            Self::Wait(_, n) => n.collect(terms),
            _ => {}
        }
    }
}

impl Operator {
    fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => Some(left.saturating_add(right)),
            Self::Subtract => Some(left.saturating_sub(right)),
            Self::Multiply => Some(left.saturating_mul(right)),
            Self::Divide => left.checked_div(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
        }
    }
}

impl Expr {
    /// A plain number.
    pub fn number(number: i64) -> Self {
        Self(Arc::new((number.to_string(), Term::Number(number))))
    }

    /// A duration, which may be negative.
    pub fn duration(millis: i64) -> Self {
        let sign = if millis < 0 { "-" } else { "" };
        Self(Arc::new((format!("{sign}{}", Millis(millis.unsigned_abs())), Term::Number(millis))))
    }

    pub(crate) fn value(&self, scope: &dyn Scope) -> Option<i64> {
        self.0.1.value(scope)
    }

    /// Its value, or 0 if that is negative.
    pub(crate) fn amount(&self, scope: &dyn Scope) -> Option<u64> {
        self.value(scope).map(|value| value.max(0).unsigned_abs())
    }

    /// This expression with each name that `new` has another for replaced.
    pub(crate) fn with_names(&self, new: impl Fn(&str) -> Option<String>) -> Self {
        let words = self.0.0.split_inclusive(|c| !parse::in_name(c)).map(|piece| {
            let name = piece.trim_end_matches(|c| !parse::in_name(c));
            new(name).map_or_else(|| piece.into(), |new| new + &piece[name.len()..])
        });
        String::from_iter(words).parse().unwrap_or_else(|_| self.clone())
    }

    /// Every term in it, nested ones included.
    pub(super) fn terms(&self) -> Vec<&Term> {
        let mut terms = Vec::new();
        self.0.1.collect(&mut terms);
        terms
    }
}

/// An expression that this crate itself wrote.
pub(crate) fn expr(text: impl AsRef<str>) -> Expr {
    text.as_ref().parse().expect("the generator and the twists write valid expressions")
}

impl FromStr for Expr {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let term = parse::expression(text).map_err(|problem| format!("in `{text:.80}`: {problem}"))?;
        Ok(Self(Arc::new((text.into(), term))))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.0.fmt(f)
    }
}

impl Serialize for Expr {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.0.parse() {
            Ok(number) => serializer.serialize_i64(number),
            Err(_) => serializer.serialize_str(&self.0.0),
        }
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrText;
        impl Visitor<'_> for NumberOrText {
            type Value = Expr;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a whole number, or an expression such as `90s` or `wait(2) - 1ms`")
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Expr, E> {
                Ok(Expr::number(number))
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Expr, E> {
                Ok(Expr::number(number.try_into().unwrap_or(i64::MAX)))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Expr, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_any(NumberOrText)
    }
}

impl JsonSchema for Expr {
    fn schema_name() -> Cow<'static, str> {
        "Expr".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A time, size or count, such as `3`, `90s` or `t0 + wait(2) - 1ms`.",
            "type": ["string", "integer"]
        })
    }
}

impl Comparison {
    pub(crate) fn holds(&self, scope: &dyn Scope) -> Option<bool> {
        Some(self.relation.1.contains(&self.left.value(scope)?.cmp(&self.right.value(scope)?)))
    }
}

impl FromStr for Comparison {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (relation, (left, right)) = RELATIONS
            .iter()
            .find_map(|relation| Some((relation, text.split_once(relation.0)?)))
            .ok_or_else(|| format!("`{text:.80}` compares nothing: use <, <=, ==, !=, >= or >"))?;
        Ok(Self { left: left.parse()?, relation, right: right.parse()? })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.left, self.relation.0, self.right)
    }
}

impl JsonSchema for Comparison {
    fn schema_name() -> Cow<'static, str> {
        "Comparison".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A comparison, such as `queue_capacity >= 3`.", "type": "string"})
    }
}
