#pragma once

#include <cstdint>
#include <vector>

#include <tickprof/log_format.h>

#include "events/event.h"
#include "reader/counter_watch.h"
#include "reader/frame_scanner.h"
#include "reader/time_scale.h"
#include "reader/totals_table.h"

namespace tickprof {

/// Turns the words of one core's blocks into events.
class BlockDecoder {
 public:
  BlockDecoder(unsigned core, Recording& recording, EventSink& sink);

  /// The rate that the user gave, which replaces the inputs' first one and scales later ones.
  void override_rate(std::uint64_t rate) { user_rate_ = rate; }
  void set_session(const format::Session& session);

  /// Starts a run at `position`. `runs_on`: the counter has kept running since the last one ended.
  void begin(const format::Position& position, bool runs_on);
  /// Goes on from `position`, telling of a gap if `lost` events lie before it.
  void move_to(const format::Position& position, std::uint64_t lost);
  /// Decodes up to the first word that is zero or makes no sense. Returns the events among them.
  std::uint64_t decode(Words body);
  void decode_annex(Words body);
  void end();
  /// Hands on the totals that the run kept on the target. Returns whether there were any.
  bool end_totals();

  std::uint64_t ticks() const { return ticks_; }
  std::uint64_t time() const { return scale_.time(ticks_); }
  std::uint64_t unknown_records() const { return unknown_records_; }
  void warn() const;

 private:
  void set_rate(std::uint32_t rate);
  void rescale();
  void describe(format::RecordKind kind, Words payload);
  void emit(EventKind kind, std::uint64_t subject, std::uint64_t value);
  bool translate(format::RecordKind kind, Words payload, Event& event);

  std::uint8_t core_;
  Recording& recording_;
  EventSink& sink_;
  std::vector<Event> batch_;

  format::Session session_{};
  CounterInfo counter_;
  CounterWatch watch_;
  TimeScale scale_;
  TotalsTable totals_;
  std::uint64_t user_rate_ = 0;
  std::uint32_t rate_ = 0;
  std::uint64_t ticks_ = 0;

  // In 1/256 of a reported tick.
  std::uint32_t probe_cost_ = 0;
  std::uint32_t escape_cost_ = 0;
  std::uint32_t where_cost_ = 0;
  std::uint32_t block_cost_ = 0;
  std::uint32_t next_cost_ = 0;
  std::uint64_t unknown_records_ = 0;
};

}  // namespace tickprof
