// The GCC plugin. Its first pass sees each function as written and applies the policy. Its second
// runs just before code generation and adds probes. With LTO the two run in different processes,
// so all that the second needs to know travels in attributes of the function.

#include "plugins/gcc/call_sites.h"
#include "plugins/gcc/counters.h"
#include "plugins/gcc/shape.h"
#include "plugins/gcc/version.h"

int plugin_is_GPL_compatible;  // NOLINT: GCC looks for this very name

namespace tickprof::plugin {
namespace {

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

/// Each call then runs this one copy, from its entry.
void keep_whole(tree decl) {
  if (has_attribute(decl, "always_inline")) return;
  DECL_UNINLINABLE(decl) = 1;
  for (const char* name : {"noinline", "noclone"}) add_attribute(decl, name);
}

/// A trigger asks for a function in RAM by name, as a rule can. Either may be seen first.
void let_trigger_into_ram(tree decl) {
  if (get_mark(decl, kTriggerMark) == NULL_TREE || get_mark(decl, kOnlyInRamMark) == NULL_TREE)
    return;
  set_number(decl, kVerdictMark, static_cast<unsigned>(Verdict::kWhole));
}

/// Marks the functions that `fun` sets a trigger on, whose own turn may come before or after.
void mark_triggers(function* fun) {
  using Held = std::map<tree, tree>;  // the functions that variables point to
  const auto visit = [](gimple_stmt_iterator* at, bool* /*done*/, walk_stmt_info* walk) -> tree {
    Held& held = *static_cast<Held*>(walk->info);
    const auto function_in = [&](tree value) {
      return TREE_CODE(value) == ADDR_EXPR ? TREE_OPERAND(value, 0) : held[value];
    };
    gimple* statement = gsi_stmt(*at);
    if (is_gimple_assign(statement)) {
      held[gimple_assign_lhs(statement)] = function_in(gimple_assign_rhs1(statement));
    }
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    if (callee == NULL_TREE || DECL_NAME(callee) == NULL_TREE ||
        !rules::is_trigger(IDENTIFIER_POINTER(DECL_NAME(callee))) ||
        gimple_call_num_args(statement) == 0) {
      return NULL_TREE;
    }
    tree named = function_in(gimple_call_arg(statement, 0));
    if (named != NULL_TREE && TREE_CODE(named) == FUNCTION_DECL) {
      set_number(named, kTriggerMark, 1);
      keep_whole(named);
      let_trigger_into_ram(named);
    }
    return NULL_TREE;
  };
  Held held;
  walk_stmt_info walk{};
  walk.info = &held;
  walk_gimple_seq(gimple_body(fun->decl), visit, nullptr, &walk);
}

pass_data describe_pass(const char* name, unsigned required) {
  return {GIMPLE_PASS, name, OPTGROUP_NONE, TV_NONE, required, 0, 0, 0, 0};
}

class ChoosePass : public gimple_opt_pass {
 public:
  explicit ChoosePass(rules::Policy policy)
      : gimple_opt_pass(describe_pass("tickprof_choose", PROP_gimple_any), g),
        policy_(std::move(policy)) {}

  unsigned execute(function* fun) override {
    tree decl = fun->decl;
    Verdict verdict = judge(fun);
    const bool opts_out = DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(decl) ||
                          has_attribute(decl, "no_instrument_function");
    // A C99 `inline` or `extern template` body may have no address that a probe could name.
    if (has_probes(verdict) && (opts_out || DECL_EXTERNAL(decl))) verdict = Verdict::kExcluded;
    if (verdict == Verdict::kWhole) {
      const std::string text = rules::define_named_mark(symbol_of(decl));
      symtab->finalize_toplevel_asm(build_string(text.size() + 1, text.c_str()));
    }
    const bool is_late = policy_.after_inlining() || verdict == Verdict::kCounted;
    if (!has_probes(verdict) || is_late) remove_plain_probes(decl);
    if (has_probes(verdict) ? is_late : verdict == Verdict::kInRam) leave_for_later(decl, verdict);
    if (verdict == Verdict::kInRam && !opts_out) set_number(decl, kOnlyInRamMark, 1);
    let_trigger_into_ram(decl);
    mark_triggers(fun);

    const std::string& names = policy_.call_sites().text();
    if (!names.empty() && verdict < Verdict::kExcluded) {
      set_number(decl, kNoCallSitesMark, 1);
    } else if (!names.empty() && !opts_out) {
      tree text = build_string(names.size() + 1, names.c_str());
      set_mark(decl, kCallSitesMark, text);
      set_mark(DECL_ORIGIN(decl), kCallSitesMark, text);  // which an inlined constructor names
    }
    return 0;
  }

 private:
  Verdict judge(function* fun) {
    tree decl = fun->decl;
    if (has_attribute(decl, "naked")) return Verdict::kUntouchable;
    // In C, a function keeps the place of its prototype if that is in a system header.
    const location_t body = fun->function_end_locus;
    const char* file = body > BUILTINS_LOCATION ? LOCATION_FILE(body) : DECL_SOURCE_FILE(decl);
    if (file == nullptr) file = main_input_filename;
    const auto shown =
        std::filesystem::path(remap_debug_filename(getpwd())) / remap_debug_filename(file);
    const char* section = DECL_SECTION_NAME(decl);
    const auto is_marked = [&](const char* name) {
      return has_attribute(decl, name) ||
             lookup_attribute(name, TYPE_ATTRIBUTES(TREE_TYPE(decl))) != NULL_TREE;
    };
    return policy_.judge({symbol_of(decl), file, section != nullptr ? section : "",
                          is_marked("interrupt") || is_marked("isr"), shown.string()});
  }

  void leave_for_later(tree decl, Verdict verdict) const {
    set_number(decl, kVerdictMark, static_cast<unsigned>(verdict));
    if (!has_probes(verdict)) return;
    set_number(decl, kMinSizeMark, policy_.min_size());
    set_number(decl, kCountByCallsMark, policy_.count_by_calls());
    add_attribute(decl, "no_icf");  // or its calls would go to a twin of another name
    // With EVERY_CALL a function has a row even where it could be inlined.
    if (verdict == Verdict::kWhole || !policy_.after_inlining()) keep_whole(decl);
  }

  rules::Policy policy_;
};

class ProbePass : public gimple_opt_pass {
 public:
  ProbePass() : gimple_opt_pass(describe_pass("tickprof_probe", PROP_cfg | PROP_ssa), g) {}

  unsigned execute(function* fun) override {
    auto verdict = static_cast<Verdict>(
        get_number(fun->decl, kVerdictMark, static_cast<unsigned>(Verdict::kExcluded)));
    if (has_probes(verdict) && get_mark(fun->decl, kTriggerMark) != NULL_TREE)
      verdict = Verdict::kWhole;
    const rules::Shape shape = has_probes(verdict) ? shape_of(fun) : rules::Shape{};
    const rules::Probe probe = probe_for(verdict, shape, get_number(fun->decl, kMinSizeMark, 0));
    if (has_probes(verdict) && probe != rules::Probe::kTimed) {
      untimed_shapes[DECL_UID(fun->decl)] = shape;
    }
    const bool changed =
        verdict == Verdict::kInRam ? remove_inlined_probes(fun) : probe_call_sites(fun);
    if (probe == rules::Probe::kNone && !changed) return 0;
    if (probe == rules::Probe::kTimed) {
      time_function(fun);
    } else if (probe != rules::Probe::kNone) {
      count_function(fun, probe == rules::Probe::kCountedWhileShort);
    }
    mark_virtual_operands_for_renaming(fun);
    return TODO_update_ssa_only_virtuals;
  }
};

/// GCC splits off a function's slow path so as to inline the rest. If callers elsewhere keep that
/// rest alive, one call would pass two sets of probes.
void keep_from_splitting(void* is_run, void* /*unused*/) {
  if (cfun == nullptr || current_pass == nullptr || current_pass->name == nullptr ||
      std::string_view(current_pass->name).rfind("fnsplit", 0) != 0) {
    return;
  }
  if (get_mark(cfun->decl, kMinSizeMark) != NULL_TREE &&
      ((TREE_PUBLIC(cfun->decl) && !DECL_COMDAT(cfun->decl)) ||
       cgraph_node::get(cfun->decl)->address_taken)) {
    *static_cast<bool*>(is_run) = false;
  }
}

/// GNU ld 2.40 crashes if debug information names a __wrap_ function whose original nothing asks
/// for. GCC would put such a name there as the value of a probe's argument.
void spare_the_linker(void* /*is_run*/, void* /*unused*/) {
  if (cfun == nullptr || current_pass == nullptr || current_pass->name == nullptr ||
      std::string_view(current_pass->name) != "final" ||
      symbol_of(cfun->decl).rfind("__wrap_", 0) != 0) {
    return;
  }
  for (rtx_insn* each = get_insns(); each != nullptr; each = NEXT_INSN(each)) {
    if (rtx note = CALL_P(each) ? find_reg_note(each, REG_CALL_ARG_LOCATION, nullptr) : nullptr) {
      XEXP(note, 0) = nullptr;
    }
  }
}

void add_pass(const char* plugin, opt_pass* pass, pass_positioning_ops where, const char* other) {
  register_pass_info info = {pass, other, 1, where};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}

}  // namespace
}  // namespace tickprof::plugin

int plugin_init(plugin_name_args* info, plugin_gcc_version* version) {
  namespace plugin = tickprof::plugin;
  if (plugin::identity(*version) != plugin::identity(gcc_version)) {
    error("tickprof: this plugin is for another build of GCC (%s); configure the build again",
          gcc_version.basever);
    return 1;
  }
  tickprof::rules::Policy policy;
  for (int index = 0; index < info->argc; ++index) {
    const plugin_argument& argument = info->argv[index];
    const std::string fault = policy.set(argument.key, argument.value ? argument.value : "");
    if (!fault.empty()) fatal_error(UNKNOWN_LOCATION, "tickprof: %s", fault.c_str());
  }
  // GCC owns the passes. Both neighbours run at every level of optimisation.
  plugin::add_pass(info->base_name, new plugin::ChoosePass(std::move(policy)),
                   PASS_POS_INSERT_BEFORE, "omplower");
  plugin::add_pass(info->base_name, new plugin::ProbePass(), PASS_POS_INSERT_AFTER, "optimized");
  register_callback(info->base_name, PLUGIN_OVERRIDE_GATE, plugin::keep_from_splitting, nullptr);
  register_callback(info->base_name, PLUGIN_OVERRIDE_GATE, plugin::spare_the_linker, nullptr);
  return 0;
}
