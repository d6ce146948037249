// Counted functions, which are too small to time at each call. Each has a countdown of the calls to
// skip. Its first calls are all timed, then ever fewer while it stays hot, at random intervals.

#include "../core/feature.h"
#include "../core/records.h"
#include "../core/retention.h"
#include "counted_state.h"

namespace tickprof::detail::countdowns {
namespace {

/// While nothing is recorded, only one call in so many comes here.
constexpr int32_t kIdleCalls = 255;
/// A buffer of fewer words has none to spare for an annex.
constexpr uint32_t kLeastBufferWords = 128;

#ifdef TICKPROF_PIN_MAP
constexpr bool kHasPins = true;  // which show each call
#else
constexpr bool kHasPins = false;
#endif

// More of Counted::flags, for functions that count by calls.
constexpr uint32_t kIsByCalls = 4;
constexpr uint32_t kHasOwnCountdown = 1U << 31;  ///< With several cores, this core's.

constexpr uint32_t kPayloadWords = sizeof(format::CountedCall) / 4;

/// Whether this context may touch a countdown. `before` is what port::mask() returned.
TICKPROF_INLINE bool may_count(port::Mask before) {
#ifdef TICKPROF_PORT_IS_HOST
  // The calls that come with the mask set are a signal handler's, or else the calibration's.
  return port::refusal(before) == 0 &&
         (!port::was_masked(before) || state().buffer->magic != format::kBufferMagic);
#else
  return is_ordinary(before);
#endif
}

/// For a live recorder with no open block.
TICKPROF_INLINE bool is_losing_events(State& s) {
  const uint32_t kept_from = mode_when_full(s) == TICKPROF_UNTIL_FULL ? 0 : s.unsent;
  return s.sink != nullptr || position(s).sequence - kept_from >= blocks_in_all(s);
}

/// Whether other cores use the same countdown, so that it may skip no call.
TICKPROF_INLINE bool is_shared(const Counted& counted) {
  return TICKPROF_CORES > 1 && (counted.flags & kHasOwnCountdown) == 0;
}

TICKPROF_INLINE uint32_t address_of(const Counted& counted) {
  return port::link_address(reinterpret_cast<void*>(counted.function));
}

/// It reads through no pointer, so RAM may hold anything.
TICKPROF_INLINE void enlist(Counting& counting, Countdown& countdown) {
  if (countdown.next == nullptr) {
    countdown.next = counting.in_use != nullptr ? counting.in_use : &countdown;
    counting.in_use = &countdown;
  }
}

/// Countdowns of one function share its heat, so that no more calls are timed than with one.
TICKPROF_INLINE Countdown& pace_of(const Counted& counted) {
  return *(counted.countdown - (counted.flags >> format::kPaceShift & format::kMostPace));
}

TICKPROF_INLINE void enlist(Counting& counting, const Counted& counted) {
  enlist(counting, *counted.countdown);
  enlist(counting, pace_of(counted));
}

TICKPROF_INLINE bool must_time_all(const CountingTerms& terms, uint32_t function, uint32_t caller) {
  constexpr uint32_t kExceptionReturn = 0xFF000000;
  function |= 1;
  return function == terms.watched[0] || function == terms.watched[1] ||
         function == terms.watched[2] || (port::kHasExceptionNumber && caller >= kExceptionReturn);
}

/// Takes note of a timed call that has just ended, and returns how many to skip.
TICKPROF_INLINE uint32_t plan(const Counted& counted, uint32_t caller) {
  const Countdown& countdown = *counted.countdown;
  Countdown& pace = pace_of(counted);
  Counting& counting = of_this_core(all_counting);
  const uint32_t now = units_now();
  uint32_t epoch = now >> kEpochLog2;
  int32_t cold = kColdCalls;
  int32_t growth = 1 << ((counted.flags >> format::kGrowthShift & 7) ^ format::kUsualGrowth);
  if ((counted.flags & Counted::kOnlyWhileShort) != 0) {
    if (const auto length = static_cast<uint16_t>(now - countdown.start);
        length >= counting.long_call) {
      pace.heat = static_cast<int16_t>(-(length >> kChillLog2));
      return 0;
    }
    epoch = now >> kLoopsEpochLog2;
    cold = kColdLoops;
    growth = growth < kLoopsGrowth ? growth : kLoopsGrowth;
  }
  const int32_t epochs = static_cast<uint16_t>(epoch - pace.epoch);
  pace.epoch = static_cast<uint16_t>(epoch);
  int32_t heat = pace.heat;
  if (TICKPROF_UNLIKELY(epochs > countdown.planned) && heat > 0) {
    heat = epochs < heat ? heat - epochs : 0;
  }
  const int32_t interval = (heat - cold + 1) * growth;
  pace.heat = static_cast<int16_t>(interval < kLongestInterval ? heat + 1 : heat);
  if (interval <= 0 || must_time_all(of_this_core(counting_terms), address_of(counted), caller)) {
    return 0;
  }
  counting.random = counting.random * 1664525 + 1013904223;
  return (counting.random >> 16) * static_cast<uint32_t>(interval) >> 16;
}

/// With totals, the costs of a timed call are taken out on the target.
TICKPROF_HOT __attribute__((noinline)) void owe(uint32_t cost) {
  const port::Mask before = port::mask();
  if (int32_t* const owed = of_this_core(counting_terms).owed;
      owed != nullptr && is_live(state())) {
    // It may wrap while a trigger keeps the events from the totals, which then forget it.
    *owed = static_cast<int32_t>(static_cast<uint32_t>(*owed) + cost);
  }
  port::unmask(before);
}

TICKPROF_INLINE void begin_call(Countdown& countdown, uint32_t how) {
  countdown.start = static_cast<uint16_t>(units_now());
  if (TICKPROF_UNLIKELY(of_this_core(counting_terms).owed != nullptr)) {
    owe(of_this_core(all_counting).costs.inside[how / kIsByCalls & 1]);
  }
}

/// For a call whose exit is not the last word of the log. If it was lost, so is the record.
/// Otherwise the next call is timed too, and its record has the count. It restores the mask.
TICKPROF_HOT __attribute__((noinline)) void end_unlogged(const Counted& counted, uint32_t next,
                                                         port::Mask before) {
  Countdown& countdown = *counted.countdown;
  State& s = state();
  Counting& counting = of_this_core(all_counting);
  if (is_live(s) && of_this_core(counting_terms).owed != nullptr) {
    countdown.left = 0;
    owe(counting.costs.outside[counted.flags / kIsByCalls & 1]);
  } else if (is_shared(counted) || counting.skips_none || kHasPins) {
    countdown.left = -1;
  } else if (!is_live(s)) {
    enlist(counting, counted);
    countdown.left = kIdleCalls;
  } else if (s.cursor == nullptr && countdown.left < 0 && is_losing_events(s) &&
             !port::is_unmaskable(port::context())) {
    enlist(counting, counted);
    countdown.left = countdown.planned = static_cast<uint16_t>(next);
  }
  port::unmask(before);
}

/// Whether the function's exit is the last word of the log.
TICKPROF_INLINE bool follows_exit(const State& s, uint32_t function) {
  return s.key == key_of(s, function, port::context()) && s.cursor != nullptr &&
         (s.cursor[-1] ^ (function | 1) << format::kExit) <= format::kDeltaMask;
}

/// A sink must find room for the next call, or it could not stop before one is lost.
TICKPROF_INLINE bool has_room_for(const State& s, uint32_t words) {
  return s.cursor + words + (s.sink != nullptr ? 4 : 1) <= s.block + s.buffer->block_words;
}

/// Completes a record whose payload has been written. It reads no counter and opens no block.
TICKPROF_INLINE void put_counted(const Counted& counted, uint32_t length) {
  State& s = state();
  const uint32_t kind =
      (counted.flags & kIsByCalls) != 0 ? format::kByCalls : counted.flags & Counted::kSaves;
  volatile uint32_t* const out = s.cursor;
  out[1 + length] = 0;
  // Last, as in put_word().
  out[0] = format::record_word(format::kCountedCall, length) + (kind << format::kRecordKindShift);
  s.cursor += 1 + length;
  s.mark += uintptr_t{4} * (1 + length);
  note_room(s);
}

/// Sets the countdown going again. It restores the mask.
TICKPROF_HOT __attribute__((noinline)) void log_counts(const Counted& counted, uint32_t caller,
                                                       uint32_t next, port::Mask before) {
  Countdown& countdown = *counted.countdown;
  Counting& counting = of_this_core(all_counting);
  if (counting.skips_none) {
    next = 0;
  } else {
    enlist(counting, counted);
  }
  volatile uint32_t* const payload = state().cursor + 1;
  payload[0] = port::link_address(&countdown);
  payload[1] = countdown.planned | next << 16;
  payload[2] = address_of(counted);
  payload[3] = caller;
  countdown.left = countdown.planned = static_cast<uint16_t>(next);
  put_counted(counted, kPayloadWords);
  port::unmask(before);
}

/// Returns a token: the countdown, with bit 0 set if other cores share it.
TICKPROF_HOT __attribute__((noinline)) void* enter_timed(Countdown& countdown, bool is_per_core,
                                                         void* function) {
  __cyg_profile_func_enter(function, nullptr);
  begin_call(countdown, kIsByCalls);
  return reinterpret_cast<char*>(&countdown) + (is_per_core ? 0 : 1);
}

TICKPROF_HOT __attribute__((noinline)) void end_by_calls(uintptr_t token, void* function,
                                                         void* return_address) {
  const Counted counted = {reinterpret_cast<Countdown*>(token & ~uintptr_t{1}),
                           reinterpret_cast<void (*)()>(function), nullptr,
                           kIsByCalls | ((token & 1) == 0 ? kHasOwnCountdown : 0)};
  tickprof_counted_end(&counted, return_address, tickprof_counted_plan(&counted, return_address));
}

/// Apart from both its neighbours, so that neither's frame lies under the hook's.
TICKPROF_HOT __attribute__((noinline)) void exit_timed(uintptr_t token, void* function,
                                                       void* return_address) {
  __cyg_profile_func_exit(function, nullptr);
  end_by_calls(token, function, return_address);
}

/// Returns null unless the call is timed.
TICKPROF_INLINE void* enter(Countdown* countdowns, bool is_per_core, void* function) {
  if (!may_mask()) {
    return nullptr;
  }
  const port::Mask before = port::mask();
  Countdown* const own = countdowns + (is_per_core && TICKPROF_CORES > 1 ? port::core() : 0);
  bool is_timed = false;
#ifdef TICKPROF_PORT_IS_HOST
  is_timed = !may_count(before);  // The hooks count what they cannot log.
#endif
  if (may_count(before)) {
    is_timed = !is_per_core || --own->left < 0;
  }
  port::unmask(before);
  return TICKPROF_UNLIKELY(is_timed) ? enter_timed(*own, is_per_core, function) : nullptr;
}

}  // namespace

TICKPROF_NO_INSTRUMENT void release_all() {
  // A sink may stop the recording at any record, and so come here again.
  for (bool is_empty = false; !is_empty;) {
    uint32_t payload[2];  // An initialiser could become a call of the firmware's memset.
    uint32_t planned = 0;
    const port::Mask before = port::mask();
    Counting& counting = of_this_core(all_counting);
    Countdown* const each = port::mask_took_effect() ? counting.in_use : nullptr;
    counting.skips_none = true;
    is_empty = each == nullptr;
    if (!is_empty) {
      counting.in_use = each->next != each ? each->next : nullptr;
      planned = each->planned;
      payload[0] = port::link_address(each);
      payload[1] = planned - static_cast<uint32_t>(each->left > 0 ? each->left : 0);
      clear(each, each + 1);
    }
    port::unmask(before);
    if (planned != 0) {
      log_record(format::record_word(format::kCountedCall, 2), payload);
    }
  }
}

// ---- What the plugins call.

extern "C" {

TICKPROF_HOOK void* tickprof_counted_enter(Countdown* countdown, void* function) {
  return enter(countdown, TICKPROF_CORES == 1, function);
}

#if TICKPROF_CORES > 1
TICKPROF_HOOK void* tickprof_counted_enter_on_core(Countdown* countdowns, void* function) {
  return enter(countdowns, true, function);
}
#endif

TICKPROF_HOOK void tickprof_counted_exit(void* token, void* function, void* return_address) {
  if (TICKPROF_UNLIKELY(token != nullptr)) {
    exit_timed(reinterpret_cast<uintptr_t>(token), function, return_address);
  }
}

#if TICKPROF_COUNTS_IN_ASSEMBLY
TICKPROF_HOOK void tickprof_counted_begin(Countdown* countdown) { begin_call(*countdown, 0); }
#endif

TICKPROF_HOOK uint32_t tickprof_counted_plan(const Counted* counted, void* return_address) {
  if (!may_mask()) {
    return 0;
  }
  const port::Mask before = port::mask();
  const uint32_t next = may_count(before) && !is_shared(*counted)
                            ? plan(*counted, port::link_address(return_address))
                            : 0;
  port::unmask(before);
  return next;
}

// The record goes straight after the exit or nowhere.
TICKPROF_HOOK void tickprof_counted_end(const Counted* counted, void* return_address,
                                        uint32_t planned) {
  if (!may_mask()) {
    return;
  }
  const port::Mask before = port::mask();
  if (may_count(before)) {
    const State& s = state();
    if (TICKPROF_UNLIKELY(!follows_exit(s, address_of(*counted)))) {
      end_unlogged(*counted, planned, before);
      return;
    }
    // If it is not negative, an interrupt has come in between and planned anew.
    if (Countdown& countdown = *counted->countdown; countdown.left < 0) {
      countdown.left = -1;  // or it could run down to where it wraps
      if ((countdown.planned | planned) != 0 && has_room_for(s, 1 + kPayloadWords)) {
        log_counts(*counted, port::link_address(return_address), planned, before);
        return;
      }
    }
    if (has_room_for(s, 1)) {
      put_counted(*counted, 0);
    }
  }
  port::unmask(before);
}
}

// ---- Starts and stops.

namespace {

constexpr uint32_t kCostWords = sizeof(format::CountedCosts) / 4;

TICKPROF_NO_INSTRUMENT uint32_t words_for_costs(uint32_t buffer_words) {
  const bool has_none =
      buffer_words < kLeastBufferWords || of_this_core(counting_terms).starts_totals;
  return has_none ? 0 : 1 + kCostWords;
}

TICKPROF_NO_INSTRUMENT void start_counting(Annex annex) {
  of_this_core(all_counting).skips_none = false;
  const auto* costs = reinterpret_cast<const volatile uint32_t*>(&of_this_core(all_counting).costs);
  constexpr uint32_t kFirst = format::record_word(format::kCountedCosts, kCostWords);
  if (annex.size != 0) {
    annex.words[0] = kFirst;
    for (uint32_t i = 0; i < kCostWords; ++i) {
      annex.words[1 + i] = costs[i];
    }
  } else if (of_this_core(counting_terms).owed == nullptr) {
    log_record(kFirst, const_cast<const uint32_t*>(costs));
  }
}

TICKPROF_NO_INSTRUMENT void stop_counting() {
  release_all();  // In case the task has come to another core since Feature::will_stop.
  of_this_core(all_counting).skips_none = false;
}

Feature counting_calls = {.annex_words = words_for_costs,
                          .calibrate = calibrate_counting,
                          .started = start_counting,
                          .will_stop = release_all,
                          .stopping = stop_counting,
                          .role = Feature::kMakesEvents};

}  // namespace

extern "C" TICKPROF_NO_INSTRUMENT __attribute__((used)) void tickprof_attach_counting() {
  attach(counting_calls);
}

}  // namespace tickprof::detail::countdowns
