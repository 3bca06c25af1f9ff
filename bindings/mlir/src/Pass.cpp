// The pass prints its module in the generic form, has the C library optimise that text, and reads
// the answer back. The module changes only once all of that has succeeded.

#include "ematch/Pass.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/MemoryBuffer.h"

// The dialect without its ops, whose declarations are slow to compile.
#include "mlir/Dialect/Arith/IR/ArithOpsDialect.h.inc"

#include <deque>
#include <map>

using namespace mlir;

namespace {

using Engine = std::shared_ptr<EmatchEngine>;
using Result = std::unique_ptr<EmatchResult, decltype(&ematch_result_free)>;
using Resources = llvm::StringMap<DenseResourceElementsHandle>;

constexpr char passName[] = "ematch-optimize";
/// The name of the printed module in the library's diagnostics.
constexpr char printedName[] = "<module>";
/// The value of an option that was not given. Only the library knows what that then means.
constexpr char notGiven[] = "<default>";

Engine copyOf(const EmatchEngine *engine) {
  return {engine ? ematch_engine_clone(engine) : ematch_engine_new(), ematch_engine_free};
}

/// The message, with the pass's option in the place of the C function that does the same.
std::string messageOf(const EmatchDiagnostic &diagnostic) {
  auto [before, after] = StringRef(diagnostic.message).split("`ematch_assume_pure`");
  if (!after.data())
    return before.str();
  return (before + "the option `assume-pure`" + after).str();
}

/// Passes the library's diagnostics on to MLIR's handlers.
struct Reporter {
  Location moduleLocation;
  /// The location of the op that starts on each line of the printed module.
  std::map<size_t, Location> lines;

  Location locationOf(const EmatchDiagnostic &diagnostic) const {
    if (diagnostic.file && diagnostic.file != StringRef(printedName))
      return FileLineColLoc::get(moduleLocation.getContext(), diagnostic.file, diagnostic.line,
                                 diagnostic.column);
    auto next = lines.upper_bound(diagnostic.line);
    return next == lines.begin() ? moduleLocation : std::prev(next)->second;
  }

  /// Reports and frees a result, and keeps its text if the caller has a place for it.
  LogicalResult take(EmatchResult *owned, std::string *text = nullptr) const {
    Result result(owned, ematch_result_free);
    std::optional<InFlightDiagnostic> open;
    for (size_t number = 0; auto *next = ematch_result_diagnostic(owned, number); ++number) {
      Location location = locationOf(*next);
      if (next->severity == EMATCH_SEVERITY_NOTE) {
        open->attachNote(location) << messageOf(*next);
        continue;
      }
      open.emplace(next->severity == EMATCH_SEVERITY_ERROR     ? emitError(location)
                   : next->severity == EMATCH_SEVERITY_WARNING ? emitWarning(location)
                                                               : emitRemark(location));
      *open << messageOf(*next);
    }
    size_t length;
    const char *start = ematch_result_text(owned, &length);
    if (text)
      text->assign(start, length);
    return success(ematch_result_ok(owned));
  }
};

/// What an op can do, as far as that holds for any op of its name. A rule may change the operands,
/// so an op that is speculatable only on its present ones counts as one that may trap.
uint32_t effectsOf(Operation *op) {
  if (op->getNumRegions() || op->mightHaveTrait<OpTrait::IsTerminator>() || !isMemoryEffectFree(op))
    return EMATCH_EFFECTS_ORDERED;
  return op->hasTrait<OpTrait::AlwaysSpeculatableImplTrait>() ? EMATCH_EFFECTS_PURE
                                                              : EMATCH_EFFECTS_MAY_TRAP;
}

/// Tells the engine, for each name, the worst effects that an op of the module has.
LogicalResult declareEffects(ModuleOp module, EmatchEngine *engine, const Reporter &reporter) {
  DenseMap<OperationName, uint32_t> worst;
  module->walk([&](Operation *op) {
    uint32_t &effects = worst[op->getName()];
    effects = std::max(effects, effectsOf(op));
  });
  return success(llvm::all_of(worst, [&](auto entry) {
    std::string name = entry.first.getStringRef().str();
    return succeeded(reporter.take(ematch_declare_effects(engine, name.c_str(), entry.second)));
  }));
}

/// Replaces each `dense_resource` attribute of a module by what a function gives for it.
void replaceResources(Operation *module, function_ref<Attribute(DenseResourceElementsAttr)> with) {
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](DenseResourceElementsAttr attribute) { return std::optional(with(attribute)); });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/true,
                                        /*replaceTypes=*/true);
}

/// Prints a module that has no parent. The data of resources, which may be gigabytes of weights, is
/// left out if `resources` has them all, so that they can be put back.
std::string print(Operation *module, const Resources &resources, Reporter &reporter) {
  for (bool withData = false;; withData = true) {
    // The command line sets the default of each flag, and most of them lose something.
    OpPrintingFlags flags;
    flags.printGenericOpForm().enableDebugInfo(true, /*prettyForm=*/false);
    flags.skipRegions(false).useLocalScope(false).printValueUsers(false);
    flags.elideLargeElementsAttrs(INT64_MAX).elideLargeResourceString(withData ? INT64_MAX : 0);

    AsmState::LocationMap places;
    AsmState state(module, flags, &places);
    std::string text;
    llvm::raw_string_ostream stream(text);
    module->print(stream, state);

    size_t used = 0;
    for (auto &dialect : state.getDialectResources())
      used += dialect.second.size();
    if (!withData && used != resources.size())
      continue;
    for (auto [op, place] : places)
      reporter.lines.emplace(place.first, op->getLoc());
    return text;
  }
}

class OptimizePass : public PassWrapper<OptimizePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OptimizePass)

  explicit OptimizePass(Engine engine) : engine(std::move(engine)) { mirrorOptions(); }
  OptimizePass(const OptimizePass &other) : PassWrapper(other), engine(other.engine) {
    mirrorOptions();
  }

  StringRef getArgument() const override { return passName; }
  StringRef getName() const override { return "EmatchOptimize"; }
  StringRef getDescription() const override {
    return "Saturate each function, and replace it by the cheapest safe form";
  }

  /// The built-in rules may make constants in a module that has no `arith` yet.
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override {
    if (failed(optimize(getOperation())))
      signalPassFailure();
  }

private:
  /// Declares each option of the library's pass as a string, which the library checks.
  void mirrorOptions() {
    EmatchOption option;
    for (size_t number = 0; ematch_pass_option(engine.get(), passName, number, &option); ++number)
      options.emplace_back(*this, StringRef(option.name, option.name_length),
                           llvm::cl::desc(StringRef(option.help, option.help_length)),
                           llvm::cl::ValueOptional, llvm::cl::init(std::string(notGiven)));
  }

  FailureOr<std::string> pipeline(Location location) const {
    std::string text = std::string(passName) + "{";
    for (const Option<std::string> &option : options) {
      StringRef value = option.getValue();
      const char *quote = value.contains('"') ? "'" : "\"";
      if (value.contains(quote))
        return emitError(location) << "option '" << option.ArgStr << "' has both kinds of quote";
      if (value != notGiven)
        text += (option.ArgStr + "=" + quote + value + quote + " ").str();
    }
    return text + "}";
  }

  LogicalResult configure(EmatchEngine *own, const Reporter &reporter) {
    for (const std::string &path : dialects) {
      auto file = llvm::MemoryBuffer::getFile(path);
      if (!file)
        return emitError(reporter.moduleLocation)
               << "cannot open the dialect file '" << path << "': " << file.getError().message();
      StringRef text = (*file)->getBuffer();
      if (failed(reporter.take(ematch_load_dialect(own, path.c_str(), text.data(), text.size()))))
        return failure();
    }
    for (const std::string &name : assumedPure)
      if (failed(reporter.take(ematch_assume_pure(own, name.c_str()))))
        return failure();
    return reporter.take(ematch_set_threads(own, getContext().getNumThreads()));
  }

  LogicalResult optimize(ModuleOp module) {
    Reporter reporter{module.getLoc(), {}};
    Engine own = copyOf(engine.get());
    FailureOr<std::string> passes = pipeline(module.getLoc());
    if (failed(passes) || failed(configure(own.get(), reporter)) ||
        failed(declareEffects(module, own.get(), reporter)))
      return failure();

    Resources resources;
    replaceResources(module, [&](DenseResourceElementsAttr attribute) {
      resources.try_emplace(attribute.getRawHandle().getKey(), attribute.getRawHandle());
      return attribute;
    });
    // MLIR prints aliases and resources only for an op that has no parent.
    OwningOpRef<ModuleOp> detached = module->getParentOp() ? module.clone() : nullptr;
    std::string text = print(detached ? *detached : module, resources, reporter);
    uint32_t flags = EMATCH_PRINT_GENERIC | EMATCH_PRINT_LOCATIONS;
    if (failed(reporter.take(
            ematch_run(own.get(), passes->c_str(), printedName, text.data(), text.size(), flags),
            &text)))
      return failure();

    OwningOpRef<ModuleOp> result =
        parseSourceString<ModuleOp>(text, ParserConfig(&getContext(), /*verifyAfterParse=*/false));
    if (!result)
      return emitError(module.getLoc()) << "cannot read back what " << passName << " made";
    // The context has each resource already, so the parser has declared `key` anew as `key_1`.
    replaceResources(*result, [&](DenseResourceElementsAttr attribute) {
      auto old = resources.find(attribute.getRawHandle().getKey().rsplit('_').first);
      return old == resources.end() ? attribute
                                    : DenseResourceElementsAttr::get(attribute.getType(), old->second);
    });
    if (failed(verify(*result)))
      return failure();
    module.getBodyRegion().takeBody(result->getBodyRegion());
    // Attributes may share `distinct` ones with the body, and the parser has made those anew.
    module->setAttrs((*result)->getAttrDictionary());
    module->setLoc(result->getLoc());
    return success();
  }

  Engine engine;
  ListOption<std::string> dialects{*this, "dialect",
                                   llvm::cl::desc("Dialect descriptions or TableGen dumps to load")};
  ListOption<std::string> assumedPure{
      *this, "assume-pure", llvm::cl::desc("Ops or dialects to take as free of effects and traps")};
  std::deque<Option<std::string>> options;
};

} // namespace

std::unique_ptr<Pass> ematch::createOptimizePass(const EmatchEngine *engine) {
  return std::make_unique<OptimizePass>(copyOf(engine));
}

void ematch::registerOptimizePass(const EmatchEngine *engine) {
  registerPass([own = copyOf(engine)] { return std::make_unique<OptimizePass>(own); });
}
