//! Reading cost files.

use std::fmt;

use serde::de::{self, Deserializer as _, MapAccess, Visitor};

use super::{ANY, Entry};
use crate::extract::{error_at_key, json_error};
use crate::hash::HashSet;
use crate::ir::{Error, Source};

/// The entries of a cost file, in their order.
pub(super) fn read(file_name: &str, text: &str) -> Result<Vec<(String, Entry)>, Error> {
    let source = Source::new(file_name, text.strip_prefix('\u{feff}').unwrap_or(text));
    let mut json = serde_json::Deserializer::from_str(source.text());
    let entries = json.deserialize_map(Entries).and_then(|entries| json.end().map(|()| entries));
    let read_entry = |(name, value): (String, serde_json::Value)| match entry(&name, &value) {
        Ok(entry) => Ok((name, entry)),
        Err(message) => Err(error_at_key(&source, &name, message)),
    };
    entries.map_err(|error| json_error(&source, &error))?.into_iter().map(read_entry).collect()
}

fn entry(name: &str, value: &serde_json::Value) -> Result<Entry, String> {
    match value.as_str() {
        Some(text) => formula(text).map_err(|fault| format!("the formula for '{name}' {fault}")),
        None => whole_cost(value).ok_or_else(|| {
            let wanted = "a whole number from 0 to 2^63 - 1, -1 for unknown, or a formula";
            format!("the cost of '{name}' must be {wanted}")
        }),
    }
}

/// Reads the names of a cost file one by one, so that it sees a name that is there twice.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, serde_json::Value)>;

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
            entries.push((name, map.next_value()?));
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
