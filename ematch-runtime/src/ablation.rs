//! Switching off single techniques, to measure what each is worth.
//!
//! With the feature `ablation`, the variable `EMATCH_WITHOUT` names one. No e-graph depends on it.

/// A technique that makes saturation faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Technique {
    SemiNaive,
    IncrementalIndex,
    Joins,
    EarlyRebuilds,
    BottomUp,
    OverlappedLookups,
}

impl Technique {
    #[cfg(not(feature = "ablation"))]
    #[inline(always)]
    pub(crate) fn is_on(self) -> bool {
        true
    }

    #[cfg(feature = "ablation")]
    #[inline]
    pub(crate) fn is_on(self) -> bool {
        static WITHOUT: std::sync::LazyLock<Option<Technique>> = std::sync::LazyLock::new(|| {
            Some(match std::env::var("EMATCH_WITHOUT").ok()?.as_str() {
                "semi-naive" => Technique::SemiNaive,
                "incremental-index" => Technique::IncrementalIndex,
                "joins" => Technique::Joins,
                "early-rebuilds" => Technique::EarlyRebuilds,
                "bottom-up" => Technique::BottomUp,
                "overlapped-lookups" => Technique::OverlappedLookups,
                other => panic!("EMATCH_WITHOUT names no technique: {other}"),
            })
        });
        *WITHOUT != Some(self)
    }
}
