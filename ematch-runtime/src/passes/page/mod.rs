//! A run as one HTML page that needs no other file and no script.
//!
//! Text from the user's files reaches the page only through [`Text`], which escapes it. Long
//! listings are cut, so that the page of any program opens in a browser.

mod chart;
mod markup;

use std::cmp::Reverse;
use std::fmt::{self, Write};

use markup::{Count, Text};

use crate::engine::Report;
use crate::explain::Explanation;

/// The most bytes that a listing shows.
const MAX_LISTING: usize = 1 << 20;
/// The most functions that the table shows.
const MAX_FUNCTIONS: usize = 50;

/// What a page shows. It prints as HTML.
pub(crate) struct Page<'a> {
    /// The name of the input.
    pub(crate) title: &'a str,
    pub(crate) summary: &'a str,
    pub(crate) before: &'a str,
    pub(crate) after: &'a str,
    pub(crate) report: &'a Report,
    pub(crate) explanations: &'a [Explanation],
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, summary, style) =
            (Text(self.title), Text(self.summary), include_str!("style.css"));
        writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
        writeln!(f, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(f, "<title>ematch: {title}</title>\n<style>\n{style}</style>\n</head>\n<body>")?;
        writeln!(f, "<header><h1>{title}</h1><p>{summary}</p></header>\n<main>")?;
        for warning in self.report.warnings() {
            writeln!(f, "<p class=\"wide warning\">{}</p>", Text(warning))?;
        }
        section(f, "Before", false, |f| listing(f, self.before))?;
        section(f, "After", false, |f| listing(f, self.after))?;
        section(f, "Growth", false, |f| {
            chart::growth(f, self.report.graphs())?;
            self.functions(f)
        })?;
        section(f, "Rules", false, |f| self.rules(f))?;
        section(f, "Explanations", true, |f| self.explanations(f))?;
        writeln!(f, "</main>\n</body>\n</html>")
    }
}

impl Page<'_> {
    fn functions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut graphs: Vec<_> = self.report.graphs().iter().collect();
        if graphs.len() < 2 {
            return Ok(());
        }
        graphs.sort_by_key(|graph| Reverse(graph.size().nodes()));
        let rows = graphs.iter().take(MAX_FUNCTIONS).map(|graph| {
            let name = format!("@{}: {}", graph.name().unwrap_or(""), graph.stop());
            (name, [graph.iterations().len(), graph.size().classes(), graph.size().nodes()])
        });
        table(f, "function", ["iterations", "e-classes", "e-nodes"], rows)?;
        match graphs.len().saturating_sub(MAX_FUNCTIONS) {
            0 => Ok(()),
            more => writeln!(f, "<p>{} smaller ones are not shown.</p>", Count(more)),
        }
    }

    fn rules(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fired, idle) = self.report.fired_and_idle_rules();
        if fired.is_empty() {
            writeln!(f, "<p>No rule matched.</p>")?;
        } else {
            let rows = fired.iter().map(|rule| {
                (rule.name().to_owned(), [rule.matches(), rule.nodes(), rule.unions(), rule.bans()])
            });
            table(f, "rule", ["matches", "new nodes", "unions", "bans"], rows)?;
        }
        if idle.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = idle.iter().map(|rule| rule.name()).collect();
        let (count, names) = (Count(idle.len()), names.join(", "));
        writeln!(
            f,
            "<details><summary>{count} never fired</summary><p>{}</p></details>",
            Text(&names)
        )
    }

    fn explanations(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for explanation in self.explanations {
            if text.len() <= MAX_LISTING {
                write!(text, "{explanation}\n\n")?;
            }
        }
        match text.is_empty() {
            true => writeln!(f, "<p>There is nothing to explain.</p>"),
            false => listing(f, text.trim_end()),
        }
    }
}

fn section(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    is_wide: bool,
    body: impl FnOnce(&mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    writeln!(f, "<section{}>\n<h2>{title}</h2>", if is_wide { " class=\"wide\"" } else { "" })?;
    body(f)?;
    writeln!(f, "</section>")
}

fn listing(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let end = (0..=text.len().min(MAX_LISTING)).rfind(|&end| text.is_char_boundary(end));
    let shown = &text[..end.unwrap_or(0)];
    writeln!(f, "<pre tabindex=\"0\">{}</pre>", Text(shown))?;
    if shown.len() < text.len() {
        writeln!(f, "<p>Only the first MiB is shown.</p>")?;
    }
    Ok(())
}

/// A table of names, each with some counts.
fn table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    first: &str,
    columns: [&str; N],
    rows: impl Iterator<Item = (String, [usize; N])>,
) -> fmt::Result {
    write!(f, "<div class=\"table\" tabindex=\"0\"><table>\n<tr><th>{first}</th>")?;
    columns.iter().try_for_each(|column| write!(f, "<th>{column}</th>"))?;
    for (name, counts) in rows {
        write!(f, "</tr>\n<tr><td>{}</td>", Text(&name))?;
        counts.iter().try_for_each(|&count| write!(f, "<td>{}</td>", Count(count)))?;
    }
    writeln!(f, "</tr>\n</table></div>")
}
