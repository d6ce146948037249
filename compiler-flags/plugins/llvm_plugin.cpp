// The Clang pass plugin. Only Clang's front end knows which functions are marked
// no_instrument_function, so the plugin is used with -finstrument-functions-after-inlining: that
// flag puts an attribute on all the others, which the plugin takes over.

#include <filesystem>

#include "plugins/llvm/call_sites.h"
#include "plugins/llvm/counters.h"
#include "plugins/llvm/shape.h"

namespace tickprof::plugin {
namespace {

// NOLINTNEXTLINE(cert-err58-cpp, *-non-const-global-variables): how LLVM takes options
llvm::cl::list<std::string> arguments("tickprof", llvm::cl::desc("KEY[=VALUE] for tickprof"));

std::filesystem::path shown_path(const llvm::DIScope* scope) {
  if (scope == nullptr) return {};
  return (std::filesystem::path(scope->getDirectory().str()) / scope->getFilename().str())
      .lexically_normal();
}

/// -ffile-prefix-map hides real paths, except that of the module's own file. How that one was
/// mapped shows how to undo it for the others.
std::string file_of(const llvm::Function& function) {
  std::string own = function.getParent()->getSourceFileName();
  const llvm::DISubprogram* source = function.getSubprogram();
  if (source == nullptr) return own;
  std::filesystem::path real = rules::normal_path(own);
  std::filesystem::path mapped = shown_path(source->getUnit());
  const std::filesystem::path shown = shown_path(source);
  if (shown == mapped) return own;
  while (mapped.has_filename() && mapped.filename() == real.filename()) {
    mapped = mapped.parent_path();
    real = real.parent_path();
  }
  real /= shown.lexically_relative(mapped);
  std::error_code error;
  return (std::filesystem::is_regular_file(real, error) ? real : shown).string();
}

/// The value that a trigger's argument holds, seen through casts and through a local variable.
const llvm::Value* source_of(const llvm::Value* value) {
  const auto* step = llvm::dyn_cast<llvm::Operator>(value);
  if (step != nullptr && llvm::Instruction::isCast(step->getOpcode()))
    return source_of(step->getOperand(0));
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  if (load == nullptr) return value;
  for (const llvm::User* user : load->getPointerOperand()->users()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store != nullptr && llvm::isa<llvm::Constant>(store->getValueOperand())) {
      return source_of(store->getValueOperand());
    }
  }
  return value;
}

/// The functions that this file sets a trigger on.
llvm::SmallPtrSet<const llvm::Value*, 4> named_by_triggers(const llvm::Module& module) {
  llvm::SmallPtrSet<const llvm::Value*, 4> named;
  for (const llvm::Function& trigger : module) {
    if (!rules::is_trigger(trigger.getName())) continue;
    for (const llvm::User* user : trigger.users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->arg_size() > 0) named.insert(source_of(call->getArgOperand(0)));
    }
  }
  return named;
}

void choose(llvm::Function& function, rules::Policy& policy, bool has_trigger) {
  Verdict verdict =
      function.hasFnAttribute(llvm::Attribute::Naked)
          ? Verdict::kUntouchable
          : policy.judge({symbol_of(function), file_of(function), function.getSection().str(),
                          function.hasFnAttribute("interrupt"),
                          shown_path(function.getSubprogram()).string()});
  const bool opts_out = !function.hasFnAttribute("instrument-function-entry-inlined");
  function.removeFnAttr("instrument-function-entry-inlined");
  function.removeFnAttr("instrument-function-exit-inlined");
  if (verdict == Verdict::kWhole) {
    function.getParent()->appendModuleInlineAsm(rules::define_named_mark(symbol_of(function)));
  }
  // A trigger asks for a function in RAM by name, as a rule can.
  if (verdict == Verdict::kInRam && has_trigger && !opts_out) verdict = Verdict::kWhole;
  if (verdict < Verdict::kExcluded) {
    function.addFnAttr(kNoCallSitesMark);
  } else if (!opts_out && !policy.call_sites().text().empty()) {
    mark_call_sites(function, policy.call_sites());
  }
  if (verdict != Verdict::kInRam) {
    // A C99 `inline` or `extern template` body may have no address that a probe could name.
    if (!has_probes(verdict) || opts_out || function.hasAvailableExternallyLinkage()) return;
    const bool is_early = !policy.after_inlining() && verdict != Verdict::kCounted;
    // A coroutine is resumed in functions that do not exist yet.
    if (is_early && !function.isPresplitCoroutine()) {
      function.addFnAttr("instrument-function-entry", rules::kEnterHook);
      function.addFnAttr("instrument-function-exit", rules::kExitHook);
      return;
    }
    if (is_early || has_trigger) verdict = Verdict::kWhole;
  }
  function.addFnAttr(kVerdictMark, std::to_string(static_cast<unsigned>(verdict)));
  function.addFnAttr(kMinSizeMark, std::to_string(policy.min_size()));
  function.addFnAttr(kCountByCallsMark, std::to_string(policy.count_by_calls()));
  // With EVERY_CALL a function has a row even where it could be inlined.
  const bool keeps_row = verdict == Verdict::kCounted && !policy.after_inlining();
  if ((verdict == Verdict::kWhole || keeps_row) &&
      !function.hasFnAttribute(llvm::Attribute::AlwaysInline)) {
    function.addFnAttr(llvm::Attribute::NoInline);
  }
}

struct ChoosePass : llvm::PassInfoMixin<ChoosePass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*all*/) {
    rules::Policy policy;
    for (const std::string& argument : arguments) {
      const auto [key, value] = llvm::StringRef(argument).split('=');
      const std::string fault = policy.set(key.str(), value.str());
      if (!fault.empty()) module.getContext().emitError("tickprof: " + fault);
    }
    const auto triggers = named_by_triggers(module);
    for (llvm::Function& function : module) {
      if (!function.isDeclaration()) choose(function, policy, triggers.contains(&function));
    }
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name
};

struct ProbePass : llvm::PassInfoMixin<ProbePass> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    const auto& target = analyses.getResult<llvm::TargetIRAnalysis>(function);
    const auto verdict = static_cast<Verdict>(
        get_number(function, kVerdictMark, static_cast<unsigned>(Verdict::kExcluded)));
    rules::Probe probe = has_probes(verdict) ? probe_for(verdict, shape_of(function, target),
                                                         get_number(function, kMinSizeMark, 0))
                                             : rules::Probe::kNone;
    if (verdict == Verdict::kInRam) remove_inlined_probes(function);
    if (!function.hasFnAttribute(kNoCallSitesMark)) probe_call_sites(function);
    if (probe == rules::Probe::kCountedWhileShort && !can_count_in_assembly(function)) {
      probe = rules::Probe::kTimed;
    }
    if (probe == rules::Probe::kTimed) {
      time_function(function);
    } else if (probe != rules::Probe::kNone) {
      function.addFnAttr(kCountedMark, probe == rules::Probe::kCounted ? "0" : "1");
    }
    if (!function.hasOptNone() && function.getParent()->getDataLayout().getPointerSize() == 4) {
      keep_helpers_between_probes(function, target);
    }
    function.removeFnAttr(kVerdictMark);
    function.removeFnAttr(kCallSitesMark);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name
};

void add_passes(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback([](llvm::ModulePassManager& passes, auto... /*level*/) {
    passes.addPass(ChoosePass());
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::EntryExitInstrumenterPass(false)));
  });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, auto... /*level*/) {
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(ProbePass()));
    passes.addPass(CountPass());
  });
}

}  // namespace
}  // namespace tickprof::plugin

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "tickprof", "1", tickprof::plugin::add_passes};
}
