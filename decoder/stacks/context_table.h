#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <tuple>

#include "events/recording.h"
#include "symbols/image.h"

namespace tickprof {

/// Dense, from 0 up, in the order of first sight.
using ContextId = std::uint32_t;
constexpr ContextId kNoContext = 0xFFFFFFFF;

enum class ContextKind { kMain, kTask, kInterrupt, kPin };

/// Something with a call stack of its own.
struct Context {
  ContextKind kind = ContextKind::kMain;
  unsigned core = 0;         ///< 0 for a task, which may run on any core.
  std::uint64_t number = 0;  ///< The task's id or the exception's number.
  std::string name;          ///< A task's name can arrive after its first events.
  std::int64_t priority = 0;
  bool idle = false;
};

class ContextTable {
 public:
  static constexpr std::size_t kMaxContexts = 4096;
  static constexpr std::size_t kMaxNames = 65536;

  ContextTable(const symbols::Image* image, const Recording& recording);

  /// What runs outside interrupts on `core`: a task, or with `task` 0 the core's main code.
  ContextId thread(unsigned core, std::uint64_t task);
  ContextId interrupt(unsigned core, unsigned exception);

  /// Takes in a kTaskName or kTaskInfo record.
  void name_task(std::span<const std::uint32_t> payload);
  void describe_task(std::span<const std::uint32_t> payload);

  /// The names of tasks and of kernel objects such as queues, by id.
  const std::map<std::uint64_t, std::string>& names() const { return names_; }
  /// Takes the names as they are at the end of the input, whatever records say before that.
  void fix_names(const ContextTable& learnt);
  void warn_of_late_name(ContextId task, Warnings& warnings) const;

  const Context& operator[](ContextId id) const { return contexts_[id]; }
  Context& operator[](ContextId id) { return contexts_[id]; }
  std::size_t size() const { return contexts_.size(); }

 private:
  void set_name(std::uint64_t id, const std::string& name);
  ContextId intern(ContextKind kind, unsigned core, std::uint64_t number);
  std::string default_name(const Context& context) const;

  const symbols::Image* image_;
  const Recording& recording_;
  std::map<std::uint64_t, std::string> names_;
  bool names_are_fixed_ = false;
  std::deque<Context> contexts_;
  std::map<std::tuple<ContextKind, unsigned, std::uint64_t>, ContextId> ids_;
};

}  // namespace tickprof
