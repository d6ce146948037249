// The Clang pass plugin. Only Clang's front end knows which functions are marked
// no_instrument_function, so the plugin is used with -finstrument-functions-after-inlining: that
// flag puts an attribute on all the others, which the plugin takes over.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/EntryExitInstrumenter.h>

#include <filesystem>

#include "policy.h"

namespace tickprof::plugin {
namespace {

constexpr const char* kMinSizeMark = "tickprof-min-size";
constexpr const char* kCallSitesMark = "tickprof-call-sites";
constexpr const char* kNoCallSitesMark = "tickprof-no-call-sites";

// NOLINTNEXTLINE(cert-err58-cpp, *-non-const-global-variables): how LLVM takes options
llvm::cl::list<std::string> arguments("tickprof", llvm::cl::desc("KEY[=VALUE] for tickprof"));

std::string path_of(const llvm::DIScope& scope) {
  return normal_path(
      (std::filesystem::path(scope.getDirectory().str()) / scope.getFilename().str()).string());
}

std::string file_of(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  // The module knows its own file's real path, which -ffile-prefix-map hides from the rest.
  if (source == nullptr ||
      (source->getUnit() != nullptr && path_of(*source) == path_of(*source->getUnit()))) {
    return function.getParent()->getSourceFileName();
  }
  return path_of(*source);
}

std::string symbol_of(const llvm::Value& function) {
  return llvm::GlobalValue::dropLLVMManglingEscape(function.getName()).str();
}

bool is_named(const llvm::CallBase& call, const CallSites& names) {
  const llvm::Value* callee = call.getCalledOperand()->stripPointerCasts();
  return llvm::isa<llvm::GlobalValue>(callee) && names.has(symbol_of(*callee));
}

/// The mark on the function is for calls that become direct later. One on a call stays with it when
/// it is inlined into a function that is not to be instrumented.
void mark_call_sites(llvm::Function& function, const CallSites& names) {
  function.addFnAttr(kCallSitesMark, names.text());
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && is_named(*call, names)) {
      call->addFnAttr(llvm::Attribute::get(function.getContext(), kCallSitesMark));
    }
  }
}

void choose(llvm::Function& function, Policy& policy) {
  if (function.isDeclaration()) return;
  const Verdict verdict = function.hasFnAttribute(llvm::Attribute::Naked)
                              ? Verdict::kUntouchable
                              : policy.judge(symbol_of(function), file_of(function));
  if (verdict == Verdict::kUntouchable) function.addFnAttr(kNoCallSitesMark);
  if (!function.hasFnAttribute("instrument-function-entry-inlined")) return;
  function.removeFnAttr("instrument-function-entry-inlined");
  function.removeFnAttr("instrument-function-exit-inlined");
  if (verdict == Verdict::kUntouchable) return;
  if (!policy.call_sites().text().empty()) mark_call_sites(function, policy.call_sites());
  // A C99 `inline` or `extern template` body may have no address that a probe could name.
  if (verdict == Verdict::kExcluded || function.hasAvailableExternallyLinkage()) return;
  if (policy.after_inlining()) {
    function.addFnAttr(kMinSizeMark, std::to_string(policy.min_size(verdict)));
  } else {
    function.addFnAttr("instrument-function-entry", kEnterHook);
    function.addFnAttr("instrument-function-exit", kExitHook);
  }
}

struct ChoosePass : llvm::PassInfoMixin<ChoosePass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*all*/) {
    Policy policy;
    for (const std::string& argument : arguments) {
      const auto [key, value] = llvm::StringRef(argument).split('=');
      const std::string fault = policy.set(key.str(), value.str());
      if (!fault.empty()) module.getContext().emitError("tickprof: " + fault);
    }
    for (llvm::Function& function : module) choose(function, policy);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name
};

/// The runtime ignores the second argument of the two standard hooks, so it is left as any value,
/// which costs no instruction.
void insert_probe(std::string_view hook, llvm::Value* function, llvm::Instruction* before,
                  const llvm::DebugLoc& location) {
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(location);
  llvm::Type* pointer = llvm::PointerType::getUnqual(builder.getInt8Ty());
  llvm::SmallVector<llvm::Value*, 2> values = {builder.CreatePointerCast(function, pointer)};
  if (hook == kEnterHook || hook == kExitHook) {
    values.push_back(builder.CreateFreeze(llvm::UndefValue::get(pointer)));
  }
  const llvm::SmallVector<llvm::Type*, 2> types(values.size(), pointer);
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), types, false);
  builder.CreateCall(before->getModule()->getOrInsertFunction(hook, type), values)
      ->setDoesNotThrow();
}

bool is_worth_probing(llvm::Function& function, const llvm::TargetTransformInfo& target) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> loops;
  llvm::FindFunctionBackedges(function, loops);
  if (!loops.empty()) return true;
  const llvm::InstructionCost min_size =
      std::stoll(function.getFnAttribute(kMinSizeMark).getValueAsString().str());
  llvm::DenseMap<const llvm::BasicBlock*, llvm::InstructionCost> longest;  // path to its end
  for (const llvm::BasicBlock* block :
       llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    llvm::InstructionCost size = 0;
    for (const llvm::BasicBlock* earlier : llvm::predecessors(block)) {
      size = std::max(size, longest.lookup(earlier));
    }
    for (const llvm::Instruction& instruction : *block) {
      size += target.getInstructionCost(&instruction, llvm::TargetTransformInfo::TCK_CodeSize);
    }
    if (size >= min_size) return true;
    longest[block] = size;
  }
  return false;
}

void probe_function(llvm::Function& function) {
  llvm::DebugLoc location;
  if (llvm::DISubprogram* source = function.getSubprogram()) {
    location = llvm::DILocation::get(function.getContext(), source->getScopeLine(), 0, source);
  }
  insert_probe(kEnterHook, &function, &*function.getEntryBlock().getFirstInsertionPt(), location);
  for (llvm::BasicBlock& block : function) {
    llvm::Instruction* exit = block.getTerminator();
    if (!llvm::isa<llvm::ReturnInst>(exit)) continue;
    if (llvm::CallInst* jump = block.getTerminatingMustTailCall()) exit = jump;
    insert_probe(kExitHook, &function, exit, exit->getDebugLoc() ? exit->getDebugLoc() : location);
  }
}

void probe_call_sites(llvm::Function& function) {
  const CallSites names(function.getFnAttribute(kCallSitesMark).getValueAsString().str());
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->isMustTailCall() || call->isInlineAsm() ||
        call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic ||
        call->hasFnAttr(llvm::Attribute::ReturnsTwice)) {
      continue;
    }
    if (call->getAttributes().hasFnAttr(kCallSitesMark) || is_named(*call, names)) {
      calls.push_back(call);
    }
  }
  for (llvm::CallBase* call : calls) {
    llvm::Value* callee = call->getCalledOperand()->stripPointerCasts();
    call->setAttributes(
        call->getAttributes().removeFnAttribute(function.getContext(), kCallSitesMark));
    insert_probe(kCallEnterHook, callee, call, call->getDebugLoc());
    llvm::Instruction* next = call->getNextNode();
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) {
      next = &*llvm::SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstInsertionPt();
    }
    insert_probe(kCallExitHook, callee, next, call->getDebugLoc());
  }
}

bool is_probe(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return false;
  const std::string_view name = call->getCalledOperand()->getName();
  return name == kEnterHook || name == kExitHook || name == kCallEnterHook;
}

/// Whether the code generator may turn this arithmetic into a call of a helper.
bool may_become_call(const llvm::Instruction& instruction,
                     const llvm::TargetTransformInfo& target) {
  llvm::Type* type = instruction.getType();
  if (!type->isIntegerTy() && !type->isFloatingPointTy()) return false;
  if (instruction.isIntDivRem()) return true;
  if (instruction.getOpcode() == llvm::Instruction::Mul) return type->isIntegerTy(64);
  if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::FCmpInst, llvm::IntrinsicInst>(
          instruction)) {
    return false;
  }
  const auto is_soft = [&](const llvm::Value* value) {
    return value->getType()->isFloatingPointTy() &&
           target.getFPOpCost(value->getType()) == llvm::TargetTransformInfo::TCC_Expensive;
  };
  return is_soft(&instruction) || llvm::any_of(instruction.operand_values(), is_soft);
}

/// For Thumb-1, LLVM schedules a helper's call as late as it can, which is past the exit probe. An
/// empty asm statement that reads the result holds it back. The top word needs the whole result.
void keep_helpers_between_probes(llvm::Function& function,
                                 const llvm::TargetTransformInfo& target) {
  for (llvm::BasicBlock& block : function) {
    llvm::SmallVector<llvm::Instruction*> pending;
    for (llvm::Instruction& instruction : block) {
      if (may_become_call(instruction, target)) pending.push_back(&instruction);
      if (!is_probe(instruction)) continue;
      llvm::IRBuilder<> builder(&instruction);
      auto* type = llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty()}, false);
      for (llvm::Instruction* result : pending) {
        const unsigned bits = result->getType()->getScalarSizeInBits();
        llvm::Value* word = builder.CreateBitCast(result, builder.getIntNTy(bits));
        if (bits > 32) word = builder.CreateLShr(word, bits - 32);
        builder
            .CreateCall(llvm::InlineAsm::get(type, "", "r", true),
                        builder.CreateZExtOrTrunc(word, builder.getInt32Ty()))
            ->setDoesNotThrow();
      }
      pending.clear();
    }
  }
}

struct ProbePass : llvm::PassInfoMixin<ProbePass> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    const auto& target = analyses.getResult<llvm::TargetIRAnalysis>(function);
    const bool probed = function.hasFnAttribute(kMinSizeMark) && is_worth_probing(function, target);
    if (!function.hasFnAttribute(kNoCallSitesMark)) probe_call_sites(function);
    if (probed) probe_function(function);
    if (!function.hasOptNone() && function.getParent()->getDataLayout().getPointerSize() == 4) {
      keep_helpers_between_probes(function, target);
    }
    function.removeFnAttr(kMinSizeMark);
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
  });
}

}  // namespace
}  // namespace tickprof::plugin

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "tickprof", "1", tickprof::plugin::add_passes};
}
