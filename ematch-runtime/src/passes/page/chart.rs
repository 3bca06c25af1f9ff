//! The size of the e-graphs after each iteration, as SVG.

use std::fmt;

use super::markup::Count;
use crate::engine::GraphReport;

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 240.0;
/// The edges of the plot.
const LEFT: f64 = 72.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = HEIGHT - 36.0;
/// With more iterations than this, their dots would run together.
const MAX_DOTS: usize = 100;

pub(super) fn growth(f: &mut fmt::Formatter<'_>, graphs: &[GraphReport]) -> fmt::Result {
    let totals = totals(graphs);
    let last = (totals.len() - 1).max(1);
    let largest = totals.iter().flatten().copied().max().unwrap_or(0).max(1);
    let size_step = tick_step(largest, 4);
    let top = largest.next_multiple_of(size_step);
    let x = |iteration: usize| LEFT + (RIGHT - LEFT) * iteration as f64 / last as f64;
    let y = |size: usize| BOTTOM - (BOTTOM - TOP) * size as f64 / top as f64;

    let label = "e-nodes and e-classes after each iteration";
    writeln!(f, r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{label}">"#)?;
    for size in (0..=top).step_by(size_step) {
        let (y, x, size) = (y(size), LEFT - 8.0, Count(size));
        writeln!(f, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#)?;
        writeln!(f, r#"<text x="{x}" y="{y:.1}" dy="4" text-anchor="end">{size}</text>"#)?;
    }
    let mut below = |x: f64, row: f64, text: &dyn fmt::Display| {
        let y = BOTTOM + 16.0 * row;
        writeln!(f, r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{text}</text>"#)
    };
    (0..=last).step_by(tick_step(last, 10)).try_for_each(|it| below(x(it), 1.0, &Count(it)))?;
    below((LEFT + RIGHT) / 2.0, 2.0, &"iteration")?;

    for (series, name) in ["e-nodes", "e-classes"].into_iter().enumerate() {
        let points = || totals.iter().map(|sizes| sizes[series]).enumerate();
        let legend = LEFT + 96.0 * series as f64;
        write!(f, r#"<g class="{name}"><path d="M{legend} 10h20"#)?;
        for (iteration, size) in points() {
            let verb = if iteration == 0 { 'M' } else { 'L' };
            write!(f, "{verb}{:.1} {:.1}", x(iteration), y(size))?;
        }
        writeln!(f, r#""/><text x="{}" y="14">{name}</text>"#, legend + 26.0)?;
        for (iteration, size) in points().filter(|_| last <= MAX_DOTS) {
            write!(f, r#"<circle cx="{:.1}" cy="{:.1}" r="3">"#, x(iteration), y(size))?;
            writeln!(f, "<title>iteration {iteration}: {} {name}</title></circle>", Count(size))?;
        }
        writeln!(f, "</g>")?;
    }
    writeln!(f, "</svg>")
}

/// The e-nodes and e-classes of all graphs, at the start and after each iteration. A graph that has
/// stopped keeps its size.
fn totals(graphs: &[GraphReport]) -> Vec<[usize; 2]> {
    let length = graphs.iter().map(|graph| graph.iterations().len()).max().unwrap_or(0) + 1;
    let mut totals = vec![[0; 2]; length];
    for graph in graphs {
        let sizes = [graph.input()].into_iter().chain(graph.iterations().iter().copied());
        for (total, size) in totals.iter_mut().zip(sizes.chain(std::iter::repeat(graph.size()))) {
            *total = [total[0] + size.nodes(), total[1] + size.classes()];
        }
    }
    totals
}

/// The least of 1, 2, 5, 10, 20 and so on that covers a range in so many steps.
fn tick_step(range: usize, steps: usize) -> usize {
    let powers = std::iter::successors(Some(1usize), |power| power.checked_mul(10));
    let mut candidates = powers.flat_map(|power| [1, 2, 5].map(|it| power.saturating_mul(it)));
    candidates.find(|&step| step >= range.div_ceil(steps)).unwrap_or(range)
}
