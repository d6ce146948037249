#pragma once

#include <cstdint>
#include <vector>

#include "events/event.h"
#include "format/log.h"
#include "reader/log/counted_records.h"
#include "reader/log/counter_watch.h"
#include "reader/log/frame_scanner.h"
#include "reader/log/overflow_costs.h"
#include "reader/log/site_costs.h"
#include "reader/log/thunk_events.h"
#include "reader/log/time_scale.h"
#include "reader/log/totals_table.h"

namespace tickprof {

/// Turns the words of one core's blocks into events.
class BlockDecoder {
 public:
  BlockDecoder(unsigned core, const symbols::Image* image, Recording& recording, EventSink& sink);

  /// The rate that the user gave, which replaces the inputs' first one and scales later ones.
  void override_rate(std::uint64_t rate) { user_rate_ = rate; }
  void set_session(const format::Session& session);

  /// Starts a run at `position`. `runs_on`: the counter has kept running since the last one ended.
  void begin(const format::Position& position, bool runs_on);
  /// Goes on from `position`, telling of a gap if `lost` events lie before it.
  void move_to(const format::Position& position, std::uint64_t lost);
  /// Decodes up to the first word that ends the block or makes no sense. Returns the events among
  /// them.
  std::uint64_t decode(Words body);
  void decode_annex(Words body);
  void end();
  /// Hands on the totals that the run kept on the target. Returns whether there were any.
  bool end_totals();

  std::uint64_t ticks() const { return ticks_; }
  std::uint64_t time() const { return scale_.time(ticks_); }
  std::uint64_t unknown_records() const { return unknown_records_; }
  /// Whether an interrupt has found the code outside interrupts unprivileged.
  bool saw_unprivileged() const { return saw_unprivileged_; }
  void warn() const;

 private:
  void set_rate(std::uint32_t rate);
  void rescale();
  void set_pace(std::uint32_t pace);
  std::uint32_t paced_cost(std::uint64_t measured) const;
  void scale_costs();
  std::uint32_t cost_after_position() const;
  std::uint32_t scaled_cost(std::uint64_t measured) const;
  void describe(format::RecordKind kind, Words payload);
  void emit(EventKind kind, std::uint64_t subject, std::uint64_t value);
  bool translate(format::RecordKind kind, Words payload, Event& event);

  std::uint8_t core_;
  Recording& recording_;
  std::vector<Event> batch_;

  format::Session session_{};
  CounterInfo counter_;
  CounterWatch watch_;  ///< All that the sink gets passes through it.
  TimeScale scale_;
  TotalsTable totals_;
  CountedRecords counted_{recording_};
  ThunkEvents thunks_;
  OverflowCosts overflows_;
  SiteCosts sites_;
  std::uint64_t user_rate_ = 0;
  std::uint32_t rate_ = 0;
  std::uint64_t ticks_ = 0;

  // In 1/256 of a reported tick.
  struct {
    std::uint32_t event, gap, where, after_where, block, record;
  } costs_{};
  std::vector<std::uint32_t> kernel_costs_;  ///< As measured; empty if the log lacks them.
  std::uint32_t next_cost_ = 0;
  std::uint32_t pace_ = 0;  ///< 0 while probes cost what they did at the start.
  bool saw_unprivileged_ = false;
  std::uint64_t unknown_records_ = 0;
};

}  // namespace tickprof
