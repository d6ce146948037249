#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "events/event.h"
#include "stacks/calls/hidden_callers.h"
#include "stacks/contexts/unsaid_interrupts.h"
#include "stacks/model.h"
#include "stacks/observer.h"
#include "stacks/sampled_code.h"
#include "stacks/scope.h"
#include "stacks/waits/wait_code.h"
#include "stacks/window/window.h"

namespace tickprof {

/// Turns events into calls and switches for the observers. It hands each event to the part whose
/// job it is: the Window lets time pass, Lanes follows which context runs, and Calls keeps the
/// stacks. A kind of event that it does not name goes straight to Observer::on_event.
class StackBuilder : public EventSink {
 public:
  StackBuilder(Model& model, Scope scope, std::vector<Observer*> observers);

  void consume(std::span<const Event> events) override;
  void describe(unsigned core, format::RecordKind kind,
                std::span<const std::uint32_t> payload) override;
  void finish() override;

  /// Brings `copy`, which is that of an observer, and the Model to where they would be if the input
  /// ended now. The Model is so only during `look`.
  void preview(Observer& copy, const std::function<void()>& look);

 private:
  const Event* play_plain_calls(Lane& lane, const Event* next, const Event* end);
  // `events` starts with the one to take, and has those that follow it as far as they are known.
  void take_call(Lane& lane, std::span<const Event> events);
  void take_record(Lane& lane, std::span<const Event> events);
  void take_sample(Lane& lane, Event sample);
  void take_stand_in(Lane& lane, const Event& event);
  void settle(const WaitBook& waits);
  WaitCode& wait_code();
  bool only_waits(FunctionId function);
  void create_task(Lane& lane, std::span<const Event> events);
  void tell_of_memory(const Lane& lane, const Event& event);
  void pass_on(Lane& lane, const Event& event);

  Model& model_;
  Scope scope_;
  Audience audience_;
  Calls calls_{model_, scope_, audience_};
  HiddenCallers hidden_callers_{model_, calls_};
  Lanes lanes_{model_, audience_, calls_};
  UnsaidInterrupts unsaid_{model_};
  Window window_{model_, scope_, audience_, calls_, lanes_};
  SampledCodes sampled_codes_;
  std::optional<WaitCode> wait_code_;
};

}  // namespace tickprof
