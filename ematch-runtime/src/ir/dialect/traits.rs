//! The traits that a description can give an op.

/// A yes-or-no fact about an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// Its regions use no value from outside.
    Isolated,
    /// It is a function.
    Function,
    /// It ends a block.
    Terminator,
    /// It is the first op of its block.
    BeginsBlock,
    /// It is a constant.
    Constant,
    /// Its operands may be swapped.
    Commutative,
    /// In its regions a use may precede its definition.
    GraphRegions,
    /// Its operands form groups, whose sizes are the property `operandSegmentSizes`.
    OperandSegments,
    /// Its results form groups, whose sizes are the property `resultSegmentSizes`.
    ResultSegments,
    /// Its variadic groups of operands are all of one size.
    EvenOperands,
    /// Its variadic groups of results are all of one size.
    EvenResults,
    /// Each of its regions has one block at most.
    SingleBlock,
    /// The blocks of its regions need no terminator.
    NoTerminator,
    /// The entry blocks of its regions have no arguments.
    NoRegionArguments,
    /// Symbol references are looked up among the ops that it holds.
    SymbolTable,
    /// It does what the ops in its regions do, besides its own effects.
    RecursiveEffects,
    /// Its vector and tensor operands and its results have one shape.
    Elementwise,
}

impl Trait {
    /// Each trait with its name in description files.
    pub(super) const NAMES: &[(&str, Self)] = &[
        ("isolated", Self::Isolated),
        ("function", Self::Function),
        ("terminator", Self::Terminator),
        ("begins_block", Self::BeginsBlock),
        ("constant", Self::Constant),
        ("commutative", Self::Commutative),
        ("graph_regions", Self::GraphRegions),
        ("operand_segments", Self::OperandSegments),
        ("result_segments", Self::ResultSegments),
        ("even_operands", Self::EvenOperands),
        ("even_results", Self::EvenResults),
        ("single_block", Self::SingleBlock),
        ("no_terminator", Self::NoTerminator),
        ("no_region_arguments", Self::NoRegionArguments),
        ("symbol_table", Self::SymbolTable),
        ("recursive_effects", Self::RecursiveEffects),
        ("elementwise", Self::Elementwise),
    ];
}
