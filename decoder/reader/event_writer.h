#pragma once

#include <vector>

#include "events/event.h"
#include "events/recording.h"

namespace tickprof {

/// For readers that make events one at a time: hands them on in batches, and counts them.
class EventWriter {
 public:
  EventWriter(EventSink& sink, Recording& recording) : sink_(sink), recording_(recording) {}

  void write(const Event& event) {
    if (is_counted(event.kind)) ++recording_.events;
    batch_.push_back(event);
    if (batch_.size() == kBatch) flush();
  }

  void flush() {
    sink_.consume(batch_);
    batch_.clear();
  }

  EventSink& sink() { return sink_; }
  Recording& recording() { return recording_; }

 private:
  static constexpr std::size_t kBatch = 512;

  EventSink& sink_;
  Recording& recording_;
  std::vector<Event> batch_;
};

}  // namespace tickprof
