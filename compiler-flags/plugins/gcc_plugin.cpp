// The GCC plugin. Its first pass sees each function as written and applies the policy. Its second
// runs just before code generation and adds probes. With LTO the two run in different processes,
// so all that the second needs to know travels in attributes of the function.

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "policy.h"

// GCC's headers come last, since they forbid parts of the standard library, and in this order.
// clang-format off
#include <gcc-plugin.h>
#include <plugin-version.h>
#include <tree.h>
#include <stringpool.h>
#include <attribs.h>
#include <basic-block.h>
#include <cfganal.h>
#include <cfghooks.h>
#include <context.h>
#include <diagnostic-core.h>
#include <fold-const.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <ssa.h>
#include <tree-cfg.h>
#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <tree-pass.h>
// clang-format on

int plugin_is_GPL_compatible;  // NOLINT: GCC looks for this very name

namespace tickprof::plugin {
namespace {

// The space keeps these apart from any attribute that source code can spell.
constexpr const char* kMinSizeMark = "tickprof min size";
constexpr const char* kCallSitesMark = "tickprof call sites";
constexpr const char* kNoCallSitesMark = "tickprof no call sites";

std::string symbol_of(tree decl) {
  const char* name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));
  return *name == '*' ? &name[1] : name;  // the star marks a name given with asm("...")
}

void set_mark(tree decl, const char* mark, tree value) {
  DECL_ATTRIBUTES(decl) =
      tree_cons(get_identifier(mark), build_tree_list(NULL_TREE, value), DECL_ATTRIBUTES(decl));
}

tree get_mark(tree decl, const char* mark) {
  tree attribute = lookup_attribute(mark, DECL_ATTRIBUTES(decl));
  return attribute != NULL_TREE ? TREE_VALUE(TREE_VALUE(attribute)) : NULL_TREE;
}

/// A constructor's clones get their attributes from the constructor as written.
bool has_attribute(tree decl, const char* name) {
  return lookup_attribute(name, DECL_ATTRIBUTES(decl)) != NULL_TREE ||
         lookup_attribute(name, DECL_ATTRIBUTES(DECL_ORIGIN(decl))) != NULL_TREE;
}

/// -finstrument-functions turns a body into { enter(); try { body } finally { exit(); } }.
void remove_plain_probes(tree decl) {
  auto* outer = dyn_cast<gbind*>(gimple_seq_first_stmt(gimple_body(decl)));
  if (outer == nullptr) return;
  gimple* last = gimple_seq_last_stmt(gimple_bind_body(outer));
  if (last == nullptr || gimple_code(last) != GIMPLE_TRY) return;
  gimple* exit = gimple_seq_last_stmt(gimple_try_cleanup(last));
  if (exit == nullptr || !is_gimple_call(exit) ||
      gimple_call_fndecl(exit) != builtin_decl_implicit(BUILT_IN_PROFILE_FUNC_EXIT)) {
    return;
  }
  gimple_set_body(decl, gimple_try_eval(last));
}

pass_data describe_pass(const char* name, unsigned required) {
  return {GIMPLE_PASS, name, OPTGROUP_NONE, TV_NONE, required, 0, 0, 0, 0};
}

class ChoosePass : public gimple_opt_pass {
 public:
  explicit ChoosePass(Policy policy)
      : gimple_opt_pass(describe_pass("tickprof_choose", PROP_gimple_any), g),
        policy_(std::move(policy)) {}

  unsigned execute(function* fun) override {
    tree decl = fun->decl;
    // In C, a function keeps the place of its prototype if that is in a system header.
    const location_t body = fun->function_end_locus;
    const char* file = body > BUILTINS_LOCATION ? LOCATION_FILE(body) : DECL_SOURCE_FILE(decl);
    const Verdict verdict =
        has_attribute(decl, "naked")
            ? Verdict::kUntouchable
            : policy_.judge(symbol_of(decl), file != nullptr ? file : main_input_filename);
    const bool opts_out = DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(decl) ||
                          has_attribute(decl, "no_instrument_function");
    // A C99 `inline` or `extern template` body may have no address that a probe could name.
    const bool probed = (verdict == Verdict::kProbed || verdict == Verdict::kForced) && !opts_out &&
                        !DECL_EXTERNAL(decl);
    if (!probed || policy_.after_inlining()) remove_plain_probes(decl);
    if (probed && policy_.after_inlining()) {
      set_mark(decl, kMinSizeMark, build_int_cst(unsigned_type_node, policy_.min_size(verdict)));
    }
    const std::string& names = policy_.call_sites().text();
    if (!names.empty() && verdict == Verdict::kUntouchable) {
      set_mark(decl, kNoCallSitesMark, integer_one_node);
    } else if (!names.empty() && !opts_out) {
      tree text = build_string(names.size() + 1, names.c_str());
      set_mark(decl, kCallSitesMark, text);
      set_mark(DECL_ORIGIN(decl), kCallSitesMark, text);  // which an inlined constructor names
    }
    return 0;
  }

 private:
  Policy policy_;
};

/// A call of `void hook(void*)`. The runtime ignores the second argument of the two standard hooks,
/// so no instruction is spent on it.
gcall* build_probe(std::string_view hook, tree function_decl, location_t location) {
  tree decl =
      build_fn_decl(hook.data(), build_function_type_list(void_type_node, ptr_type_node, nullptr));
  // Being a leaf, it needs no edge of its own in a function that calls setjmp.
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
  gcall* call = gimple_build_call(decl, 1, build_fold_addr_expr(function_decl));
  gimple_set_location(call, location);
  return call;
}

/// GCC computes a value that is used once at the place of its use, if that is in the same block.
/// A soft-float call would thus move across a probe; a block boundary holds it back.
void insert_in_new_block(gimple* probe, gimple* before) {
  gimple_stmt_iterator at = gsi_for_stmt(before);
  gsi_prev(&at);
  if (!gsi_end_p(at) && gimple_code(gsi_stmt(at)) != GIMPLE_LABEL) {
    split_block(gimple_bb(before), gsi_stmt(at));
  }
  at = gsi_for_stmt(before);
  gsi_insert_before(&at, probe, GSI_SAME_STMT);
}

template <typename Visit>
void for_each_statement(function* fun, Visit visit) {
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, fun) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) visit(gsi_stmt(at));
  }
}

bool is_worth_probing(function* fun, unsigned min_size) {
  if (mark_dfs_back_edges()) return true;
  std::vector<int> order(n_basic_blocks_for_fn(fun));
  order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
  std::vector<unsigned> longest(last_basic_block_for_fn(fun));  // path to the end of each block
  for (const int index : order) {
    basic_block block = BASIC_BLOCK_FOR_FN(fun, index);
    unsigned& size = longest[index];
    for (unsigned each = 0; each < EDGE_COUNT(block->preds); ++each) {
      size = std::max(size, longest[EDGE_PRED(block, each)->src->index]);
    }
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      size += estimate_num_insns(gsi_stmt(at), &eni_size_weights);
    }
  }
  return *std::max_element(longest.begin(), longest.end()) >= min_size;
}

void probe_function(function* fun) {
  std::vector<gimple*> exits;
  basic_block left_by_tail_call = nullptr;
  for_each_statement(fun, [&](gimple* statement) {
    auto* call = dyn_cast<gcall*>(statement);
    if (call != nullptr && gimple_call_must_tail_p(call)) {
      exits.push_back(call);
      left_by_tail_call = gimple_bb(call);
    } else if (call != nullptr) {
      gimple_call_set_tail(call, false);  // a jump would skip the exit probe
    } else if (is_a<greturn*>(statement) && gimple_bb(statement) != left_by_tail_call) {
      exits.push_back(statement);
    }
  });
  for (gimple* exit : exits) {
    insert_in_new_block(build_probe(kExitHook, fun->decl, fun->function_end_locus), exit);
  }
  gsi_insert_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fun)),
                               build_probe(kEnterHook, fun->decl, fun->function_start_locus));
}

/// A call keeps its probes when it is inlined into a function that is not to be instrumented.
bool is_named(function* fun, gcall* call, tree callee) {
  tree names = get_mark(fun->decl, kCallSitesMark);
  for (tree block = gimple_block(call);
       names == NULL_TREE && block != NULL_TREE && TREE_CODE(block) == BLOCK;
       block = BLOCK_SUPERCONTEXT(block)) {
    tree origin = block_ultimate_origin(block);
    if (origin != NULL_TREE && TREE_CODE(origin) == FUNCTION_DECL) {
      names = get_mark(origin, kCallSitesMark);
      break;
    }
  }
  return names != NULL_TREE && CallSites(TREE_STRING_POINTER(names)).has(symbol_of(callee));
}

/// Returns whether there were any.
bool probe_call_sites(function* fun) {
  if (get_mark(fun->decl, kNoCallSitesMark) != NULL_TREE) return false;
  std::vector<gcall*> calls;
  for_each_statement(fun, [&](gimple* statement) {
    auto* call = dyn_cast<gcall*>(statement);
    tree callee = call != nullptr ? gimple_call_fndecl(call) : NULL_TREE;
    if (callee != NULL_TREE && (gimple_call_flags(call) & ECF_RETURNS_TWICE) == 0 &&
        !gimple_call_must_tail_p(call) && is_named(fun, call, callee)) {
      calls.push_back(call);
    }
  });
  for (gcall* call : calls) {
    tree callee = gimple_call_fndecl(call);
    gimple_call_set_tail(call, false);
    // Arguments are computed before the probe, so the call gets a block of its own.
    insert_in_new_block(build_probe(kCallEnterHook, callee, gimple_location(call)), call);
    gcall* exit = build_probe(kCallExitHook, callee, gimple_location(call));
    if (!stmt_ends_bb_p(call)) {
      gimple_stmt_iterator at = gsi_for_stmt(call);
      gsi_insert_after(&at, exit, GSI_SAME_STMT);
    } else if (edge returned = find_fallthru_edge(gimple_bb(call)->succs)) {
      gsi_insert_on_edge_immediate(returned, exit);
    }
  }
  return !calls.empty();
}

class ProbePass : public gimple_opt_pass {
 public:
  ProbePass() : gimple_opt_pass(describe_pass("tickprof_probe", PROP_cfg | PROP_ssa), g) {}

  unsigned execute(function* fun) override {
    tree min_size = get_mark(fun->decl, kMinSizeMark);
    const bool probed = min_size != NULL_TREE && is_worth_probing(fun, tree_to_uhwi(min_size));
    if (!probe_call_sites(fun) && !probed) return 0;
    if (probed) probe_function(fun);
    mark_virtual_operands_for_renaming(fun);
    return TODO_update_ssa_only_virtuals;
  }
};

void add_pass(const char* plugin, opt_pass* pass, pass_positioning_ops where, const char* other) {
  register_pass_info info = {pass, other, 1, where};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}

}  // namespace
}  // namespace tickprof::plugin

int plugin_init(plugin_name_args* info, plugin_gcc_version* version) {
  namespace plugin = tickprof::plugin;
  if (!plugin_default_version_check(version, &gcc_version)) {
    error("tickprof: this plugin was built for GCC %s; configure the build again",
          gcc_version.basever);
    return 1;
  }
  plugin::Policy policy;
  for (int index = 0; index < info->argc; ++index) {
    const plugin_argument& argument = info->argv[index];
    const std::string fault = policy.set(argument.key, argument.value ? argument.value : "");
    if (!fault.empty()) fatal_error(UNKNOWN_LOCATION, "tickprof: %s", fault.c_str());
  }
  // GCC owns the passes. Both neighbours run at every level of optimisation.
  plugin::add_pass(info->base_name, new plugin::ChoosePass(std::move(policy)),
                   PASS_POS_INSERT_BEFORE, "omplower");
  plugin::add_pass(info->base_name, new plugin::ProbePass(), PASS_POS_INSERT_AFTER, "optimized");
  return 0;
}
