#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/memory/routines.h"
#include "format/stack.h"
#include "stacks/model.h"

namespace tickprof {

/// How deep each stack has been, as the target read it from the paint, and which logged calls went
/// deepest, by the size of each function's frame in the machine code.
class StackUse : public Observer {
 public:
  /// With less than this part left, a stack is nearly full.
  static constexpr double kSafePart = 0.2;
  static constexpr std::size_t kMaxPath = 64;

  struct Row {
    ContextId context = 0;  ///< The task, or the core's main code, whose stack interrupts share.
    std::uint64_t size = 0;
    std::uint64_t left = 0;
    Doubts doubts = 0;
    /// The innermost calls near the peak, the outermost of them first. Empty if none came near.
    std::vector<FunctionId> path;
    std::string beyond;  ///< A function without probes that the last of them calls, and must have.
    std::uint64_t path_bytes = 0;
    std::uint64_t path_at = 0;                 ///< Raw.
    std::optional<std::uint64_t> probe_bytes;  ///< The most of the peak that can be theirs.

    std::uint64_t peak() const { return size - left; }
    Doubts size_doubts() const { return doubts & kStackTopUnknown; }
    Doubts left_doubts() const { return doubts & ~(kStackTopUnknown | kStackExceeded); }
    bool has_overflowed() const { return left == 0; }
    bool is_nearly_full() const {
      return static_cast<double>(left) < kSafePart * static_cast<double>(size);
    }
  };

  /// Without `finds_paths` it reads no machine code.
  explicit StackUse(Model& model, bool finds_paths = true);

  /// Told of each reading up to the window's end. The last ones come only in rows().
  std::function<void(ContextId context, std::uint64_t at, std::uint64_t peak, std::uint64_t size)>
      on_change;

  /// Once the input has ended; the fullest first. Peaks are those of a stack's whole life.
  const std::vector<Row>& rows() const { return rows_; }
  /// Whether the target had no room to follow some.
  bool lacks_some() const { return lacks_some_; }

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_switch(const Switch& change) override;
  void on_stack_reset(ContextId context) override;
  void on_memory(const Event& event, ContextId context, std::uint64_t at, Seen seen) override;
  void on_record(unsigned core, format::RecordKind kind,
                 std::span<const std::uint32_t> payload) override;
  void on_finish() override;

 private:
  struct Frame {
    FunctionId function = 0;
    const symbols::Symbol* code = nullptr;  ///< The function's, or the one that it is inlined in.
    std::uint64_t depth = 0;                ///< With all below it in this context.
  };

  struct Path {
    std::uint64_t bytes = 0;
    std::uint64_t at = 0;
    std::vector<FunctionId> functions;
    const symbols::Symbol* beyond = nullptr;
    bool is_current = false;  ///< A call that turns out to have been open lies below it.
  };

  struct Thread {
    std::vector<Frame> frames;
    ContextId below = kNoContext;  ///< Of an interrupt: what it interrupted on the same stack.
    ContextId owner = kNoContext;  ///< Whose row its stack has.
    std::uint64_t base = 0;
    std::uint64_t switched_out = 0;  ///< A task's greatest depth with its saved registers.
    Path logged;
    Path extended;  ///< With the deepest calls that the log would not show.

    std::uint64_t depth() const { return base + (frames.empty() ? 0 : frames.back().depth); }
  };

  struct Reading {
    format::StackRecord record{};
    ContextId context = kNoContext;
  };

  Thread& thread(ContextId context);
  void consider(Path& best, ContextId context, std::uint64_t bytes, std::uint64_t at);
  Reading* take(unsigned core, const format::StackRecord& record);
  void explain(Row& row, std::uint32_t probe_reach);
  void warn();

  Model& model_;
  std::optional<Routines> routines_;
  bool interrupts_share_main_ = false;
  std::vector<Thread> threads_;  ///< By context.
  /// By core for a main stack, task, serial number and size.
  std::map<std::tuple<unsigned, std::uint32_t, std::uint32_t, std::uint32_t>, Reading> readings_;
  std::map<unsigned, ContextId> last_tasks_;  ///< By core.
  bool lacks_some_ = false;
  std::vector<Row> rows_;
};

}  // namespace tickprof
