#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/warnings.h"
#include "events/doubt.h"
#include "events/payloads.h"
#include "events/task_records.h"
#include "format/log.h"

namespace tickprof {

namespace symbols {
struct Patches;
}

/// The kinds of input. Each counts time in its own way.
enum class Source { kNone, kLog, kCapture, kTrace, kSwo };

/// What the input is and how healthy. Readers fill it in as they go.
struct Recording {
  /// Each input says what it is. Throws Error if an earlier one was of another kind.
  void expect(Source next, const std::string& path) {
    if (kind != Source::kNone && kind != next) {
      throw Error(path + " is another kind of input than the one before it, so their times do " +
                  "not add up\nGive only logs, only logic captures, only instruction traces or "
                  "only DWT packets.");
    }
    kind = next;
  }

  Source kind = Source::kNone;
  std::string source;                  ///< For people: "tickprof log, format 1".
  std::string counter;                 ///< For people: "DWT_CYCCNT".
  std::string unit = "ticks";          ///< What a tick is, in the plural: "cycles", "instructions".
  std::uint64_t ticks_per_second = 0;  ///< 0 if unknown, or if ticks are not time.
  std::uint64_t resolution = 1;        ///< The smallest step of time, in ticks.
  double probe_cost = 0;               ///< Ticks per ordinary event.
  double escape_cost = 0;              ///< Ticks more for one whose delta does not fit its word.
  double skipped_call_cost = 0;    ///< Ticks for a call of a counted function that is not timed.
  double counted_call_cost = 0;    ///< For one that is. Both are 0 without counted functions.
  std::uint64_t address_high = 0;  ///< The bits above the 32 that a log has of each address.

  // What one input leaves for the next.
  std::uint64_t first_rate = 0;      ///< As an input stated it, whatever rate the user gave.
  std::uint64_t captured_ticks = 0;  ///< The length of the logic captures that have been read.
  std::array<std::uint64_t, format::kMaxCores> counter_starts{};  ///< See EventKind::kBegin.

  std::uint64_t events = 0;
  std::uint64_t lost_events = 0;
  std::uint64_t unkept_events = 0;   ///< Those of them that were given up while a trigger waited.
  std::uint64_t untimed_events = 0;  ///< Those of them that went missing at no known time.
  std::uint64_t gaps = 0;
  std::uint64_t runs = 0;
  std::uint64_t ended_runs = 0;  ///< Of logs.
  std::uint64_t restarts = 0;    ///< Runs that broke off because another began.
  std::uint64_t bytes = 0;
  std::uint64_t blocks = 0;
  std::uint64_t skipped_bytes = 0;
  bool has_totals = false;  ///< Kept on the target.
  /// The compiler had probes in the code before it optimised, as -finstrument-functions puts them.
  bool probes_change_code = false;
  bool cores_count_apart = false;  ///< Each with a counter of its own.

  /// Further lines for `tickprof info`, by label.
  std::map<std::string, std::string> details;

  /// For sources with no ELF file: the names of made-up function addresses, set before the first
  /// event that uses one.
  std::map<std::uint64_t, std::string> function_names;
  std::vector<std::string> pin_names;  ///< Of a logic capture's pins and groups.
  /// For sources that make up exception numbers: their names.
  std::map<unsigned, std::string> interrupt_names;

  TaskNames task_names;
  Payloads payloads;
  const symbols::Patches* patches = nullptr;  ///< Null unless the ELF file has been patched.
  bool is_of_image = false;  ///< Whether the input is known to come from the ELF file's code.

  Doubts doubts = 0;  ///< Those that touch every time and share.
  /// Those of them that also touch what the events themselves say: moments and values.
  Doubts event_doubts() const { return doubts & ~kHandlerUnseen; }
  Warnings warnings;
};

}  // namespace tickprof
