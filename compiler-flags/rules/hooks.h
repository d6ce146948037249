// The functions of the runtime that the plugins call or look for.
#pragma once

#include <string>
#include <string_view>

namespace tickprof::rules {

constexpr std::string_view kEnterHook = "__cyg_profile_func_enter";
constexpr std::string_view kExitHook = "__cyg_profile_func_exit";
/// These take the address of a CALL_SITES function.
constexpr std::string_view kCallEnterHook = "tickprof_call_enter";
constexpr std::string_view kCallExitHook = "tickprof_call_exit";

/// Only the link shows what a linker script puts into RAM. A function that a rule names keeps its
/// probes there, so the plugins define a symbol of this name for it.
inline std::string named_mark(std::string_view symbol) {
  return "tickprof_named." + std::string(symbol);
}

/// The assembly that defines it.
inline std::string define_named_mark(std::string_view symbol) {
  const std::string mark = '"' + named_mark(symbol) + '"';
  return ".weak " + mark + "\n.set " + mark + ", 0\n";
}

constexpr bool is_function_hook(std::string_view name) {
  return name == kEnterHook || name == kExitHook;
}

/// Whether its first argument is a function whose probes it waits for.
constexpr bool is_trigger(std::string_view name) {
  return name == "tickprof_trigger_on_entry" || name == "tickprof_trigger_on_duration" ||
         name == "tickprof_stop_on_entry";
}

}  // namespace tickprof::rules
