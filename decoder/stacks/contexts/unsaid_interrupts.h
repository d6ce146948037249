#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "stacks/contexts/lanes.h"

namespace tickprof {

class Handlers;

/// Only a Cortex-M tells its probes which interrupt runs. On other cores this finds where
/// interrupts begin, so that no handler passes for a callee of what it interrupted.
class UnsaidInterrupts {
 public:
  explicit UnsaidInterrupts(Model& model);
  ~UnsaidInterrupts();
  UnsaidInterrupts(const UnsaidInterrupts&) = delete;
  UnsaidInterrupts& operator=(const UnsaidInterrupts&) = delete;

  /// The events from `next` up to the result are none of its business.
  const Event* end_of_plain(const Event* next, const Event* end) {
    return is_needed_ ? find_suspect(next, end) : end;
  }

  /// The interrupt in which the next event of `lane` happens.
  std::uint16_t exception_of(const Lane& lane, const Event& event) {
    return is_needed_ && event.exception == 0 ? infer(lane, event) : event.exception;
  }
  /// Whether the last entry was taken for a call, but may have been an interrupt.
  bool take_doubt() { return std::exchange(is_in_doubt_, false); }

 private:
  enum class Verdict : std::uint8_t { kCall, kInterrupt, kInDoubt };

  struct Function {
    const symbols::Symbol* symbol = nullptr;
    bool is_handler = false;
    bool is_suspect = false;
    MaskStates begins = 0;  ///< In which an interrupt can begin with it.
    /// At its entries so far: outside interrupts, and inside.
    std::array<MaskStates, 2> entered{};
  };

  Function& function_at(std::uint64_t address);
  void note_entry(Function& function, const Event& entry, bool is_in_interrupt);
  const Event* find_suspect(const Event* next, const Event* end);
  std::uint16_t infer(const Lane& lane, const Event& event);
  Verdict judge(Function& function, MaskStates mask, const CallStack& stack, bool is_in_interrupt);
  std::uint16_t number_for(const Lane& lane, const symbols::Symbol& handler);

  Model& model_;
  bool is_needed_ = false;
  bool is_in_doubt_ = false;
  std::unique_ptr<Handlers> handlers_;
  std::unordered_map<std::uint64_t, Function> functions_;
  MaskStates outside_interrupts_ = 0;  ///< At all entries there so far.
  std::multimap<const symbols::Symbol*, std::uint16_t> numbers_;
  /// For each core: `Lane::task_switches` at its last entry or exit that came here.
  std::map<unsigned, std::uint64_t> switches_seen_;
};

}  // namespace tickprof
