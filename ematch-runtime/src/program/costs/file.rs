//! Reading cost files.

use std::fmt;

use serde::de::{self, Deserializer as _, MapAccess, Visitor};

use super::{ANY, Entry};
use crate::extract::json_error;
use crate::hash::HashSet;
use crate::ir::{Error, Source};

/// The entries of a cost file, in their order.
pub(super) fn read(file_name: &str, text: &str) -> Result<Vec<(String, Entry)>, Error> {
    let source = Source::new(file_name, text.strip_prefix('\u{feff}').unwrap_or(text));
    let mut json = serde_json::Deserializer::from_str(source.text());
    let entries = json.deserialize_map(Entries).and_then(|entries| json.end().map(|()| entries));
    entries.map_err(|error| json_error(&source, &error))
}

/// Reads a cost file entry by entry, so that an error has the place of its entry.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, Entry)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object from op names to costs, such as {"arith.muli": 6}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::default());
        while let Some(name) = map.next_key::<String>()? {
            if name != ANY && !name.contains('.') {
                let hint = "write 'dialect.op', 'dialect.*' or '*'";
                return Err(de::Error::custom(format!("'{name}' names no op: {hint}")));
            }
            if !seen.insert(name.clone()) {
                return Err(de::Error::custom(format!("'{name}' has a cost already")));
            }
            let entry = match map.next_value()? {
                serde_json::Value::String(text) => {
                    formula(&text).map_err(|fault| format!("the formula for '{name}' {fault}"))
                }
                value => whole_cost(&value).ok_or_else(|| {
                    let wanted = "a whole number from 0 to 2^63 - 1, -1 for unknown, or a formula";
                    format!("the cost of '{name}' must be {wanted}")
                }),
            };
            entries.push((name, entry.map_err(de::Error::custom)?));
        }
        Ok(entries)
    }
}

#[cfg(feature = "formulas")]
fn formula(text: &str) -> Result<Entry, String> {
    let formula = super::formula::Formula::parse(text)?;
    Ok(Entry::Formula(super::Function::new(move |op| formula.evaluate(op))))
}

#[cfg(not(feature = "formulas"))]
fn formula(_: &str) -> Result<Entry, String> {
    Err("needs ematch's feature `formulas`".into())
}

/// Takes `6.0` for 6, as tools that know only floats write it so.
fn whole_cost(value: &serde_json::Value) -> Option<Entry> {
    let is_whole = |cost: &f64| cost.fract() == 0.0 && cost.abs() < 2f64.powi(53);
    match value.as_i64().or_else(|| Some(value.as_f64().filter(is_whole)? as i64))? {
        -1 => Some(Entry::Unknown),
        cost => u64::try_from(cost).ok().map(Entry::Fixed),
    }
}
