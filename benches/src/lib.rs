//! The engines that `benches/run` times. Each is a program that takes a [`Job`] as its argument
//! and prints a [`Measurement`], both as JSON.

#[cfg(feature = "ematch")]
pub mod ours;
pub mod problem;
pub mod rules_in_rust;

/// The page's egg program is marked `ignore` for ematch's own tests. Here `--ignored` runs it.
#[cfg(all(doctest, feature = "egg"))]
#[doc = include_str!("../../ematch/manual/coming-from-egg.md")]
struct ComingFromEgg;

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// Any failure ends the engine's process.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What an engine is asked to do.
#[derive(Debug, Deserialize)]
pub struct Job {
    /// The folder with `rules.mlir`, `input.mlir` and `problem.json`.
    pub folder: PathBuf,
    /// The most iterations to run on each graph.
    pub iterations: usize,
    /// How many threads the engine may use.
    pub threads: usize,
    /// Whether to find the smallest trees afterwards.
    pub extract: bool,
    /// With a limit on the e-nodes of each graph, the engine uses its default back-off scheduler.
    pub max_nodes: Option<usize>,
    /// Turns on ematch's back-off with this limit on the matches of a rule.
    pub match_limit: Option<usize>,
    /// The name of the rules that are compiled into the engine. Without one it reads them.
    pub rules: Option<String>,
}

impl Job {
    /// The job that this process was started with.
    pub fn from_arguments() -> Result<Self> {
        let text = std::env::args().nth(1).ok_or("this program is started by benches/run")?;
        Ok(serde_json::from_str(&text)?)
    }
}

/// What an engine found, summed over the graphs.
#[derive(Debug, Default, Serialize)]
pub struct Measurement {
    /// The time from the parsed input to the saturated e-graphs.
    pub seconds: f64,
    /// The CPU time of all threads in that span, where Linux tells it.
    cpu_seconds: Option<f64>,
    /// The time to find the smallest tree of every class.
    pub extraction_seconds: Option<f64>,
    /// The sum over the roots of the smallest tree's size, if it fits.
    pub tree_size: Option<u64>,
    peak_rss_mib: Option<f64>,
    classes: Vec<usize>,
    nodes: Vec<usize>,
}

impl Measurement {
    /// Nothing measured yet.
    pub fn new(job: &Job) -> Self {
        Self { classes: vec![0; job.iterations], nodes: vec![0; job.iterations], ..Self::default() }
    }

    /// Does some of the work that is measured.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let before = cpu_seconds();
        let result = timed(&mut self.seconds, work);
        if let Some((before, after)) = before.zip(cpu_seconds()) {
            *self.cpu_seconds.get_or_insert(0.0) += after - before;
        }
        result
    }

    /// Adds a graph's classes and nodes after each iteration. One that stopped early keeps its size.
    pub fn add_graph(&mut self, sizes: &[(usize, usize)]) {
        let sizes = sizes.iter().chain(sizes.last().into_iter().cycle());
        for ((classes, nodes), size) in self.classes.iter_mut().zip(&mut self.nodes).zip(sizes) {
            *classes += size.0;
            *nodes += size.1;
        }
    }

    /// Keeps, of the numbers of nodes, only a final one that leaves out those that were pruned.
    pub fn count_unpruned(&mut self, nodes: usize) {
        self.nodes = vec![nodes];
    }

    /// Notes the most memory that the process has held so far, where Linux tells it.
    pub fn note_peak_memory(&mut self) {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        self.peak_rss_mib = kib.and_then(|kib| kib.trim().parse().ok()).map(|it: f64| it / 1024.0);
    }

    /// Hands the measurement to the runner.
    pub fn print(&self) -> Result {
        println!("{}", serde_json::to_string(self)?);
        Ok(())
    }
}

/// Does some work, and adds its time to `seconds`.
pub fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *seconds += start.elapsed().as_secs_f64();
    result
}

/// The CPU time of this process so far. A busy machine changes it less than the time on the clock.
#[cfg(target_os = "linux")]
fn cpu_seconds() -> Option<f64> {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    Some(time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
}

#[cfg(not(target_os = "linux"))]
fn cpu_seconds() -> Option<f64> {
    None
}
