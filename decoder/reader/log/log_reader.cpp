#include "reader/log/log_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "reader/log/counter_code.h"
#include "reader/log/session.h"

namespace tickprof {
namespace {

/// The session comes every eight blocks, so this outlasts several damaged ones.
constexpr std::size_t kMaxEarlyBlocks = 64;

}  // namespace

LogReader::LogReader(ReaderOptions options, Recording& recording, EventSink& sink)
    : options_(std::move(options)), recording_(recording), sink_(sink) {
  if (options_.image != nullptr) {
    has_several_cores_ = core_count(options_.image) > 1;
    recording_.address_high = options_.image->entry_point() >> 32 << 32;
  }
}

void LogReader::feed(Bytes bytes) {
  bytes_ += bytes.size();
  recording_.bytes += bytes.size();
  scanner_.feed(bytes);
}

LogReader::Core& LogReader::core_of(std::uint32_t head) {
  const unsigned number = head >> format::kHeadCoreShift & (format::kMaxCores - 1);
  if (!cores_[number]) {
    recording_.expect(Source::kLog, options_.path);
    cores_[number] = std::make_unique<Core>(number, options_.image, recording_, sink_);
    cores_[number]->decoder.override_rate(options_.rate);
  }
  return *cores_[number];
}

void LogReader::on_frame(Words frame) {
  ++frames_;
  if (const unsigned version = frame[1] >> format::kHeadVersionShift;
      std::exchange(version_, version) != version) {
    recording_.source = fmt::format("tickprof log, format {}", version);
  }
  Core& core = core_of(frame[1]);
  skipped_in_runs_ += core.running ? skipped_since_frame_ : 0;
  const bool follows_damage = std::exchange(skipped_since_frame_, 0) != 0 && core.running;
  const Words content = frame.first(frame.size() - 1);
  const std::uint32_t kind = frame[1] >> format::kHeadKindShift & 0xF;
  const std::size_t session_words = frame.size() + session_words_missing(frame[1]);
  if (kind == format::kSessionFrame && session_words >= format::kSessionFrameWords) {
    // A run repeats its session only after a block.
    const auto session = read_session(content);
    if (core.is_announced && !follows_damage && (session.cut_runs & format::kRecovered) == 0) {
      break_off(core);
    }
    take_session(core, session);
  } else if (kind == format::kEndFrame && session_words >= format::kEndFrameWords) {
    const auto session = read_session(content);
    if (take_session(core, session)) {
      reach(core, session.position);
      core.decoder.end_totals();
      end_run(core);
    }
    core.is_foreign = false;
  } else if (core.is_foreign) {
    return;
  } else if (kind == format::kAnnexFrame) {
    core.decoder.decode_annex(content.subspan(2));
  } else if (kind == format::kBlockFrame && content.size() >= format::kBlockHeaderWords) {
    offer_block(core, content);
  }
}

/// Only a session says which firmware a run is of, so a new run's blocks wait for one.
void LogReader::offer_block(Core& core, Words block) {
  const format::Position position = read_as<format::BlockHeader>(block).position;
  if (core.is_resuming && goes_back(core, position) &&
      (position.sequence + 1 != core.sequence || position.time_low == core.block_began)) {
    return;  // It was sent before the reset too.
  }
  core.is_resuming = false;
  if (!core.is_announced && goes_back(core, position)) {
    break_off(core);
  }
  if (core.is_announced || core.running) {
    take_block(core, block);
    return;
  }
  core.early_blocks.emplace_back(block.begin(), block.end());
  if (core.early_blocks.size() > kMaxEarlyBlocks) {
    core.early_blocks.pop_front();
  }
}

void LogReader::take_early_blocks(Core& core) {
  for (const std::vector<std::uint32_t>& block : std::exchange(core.early_blocks, {})) {
    take_block(core, block);
  }
}

void LogReader::on_buffer(Words image) {
  version_ = 0;
  ++frames_;
  auto header = read_as<format::BufferHeader>(image);
  header.session = read_session(
      image.subspan(offsetof(format::BufferHeader, session) / 4).first(format::kEndFrameWords));
  recording_.source = fmt::format("dump of a tickprof buffer, format {}",
                                  header.session.head >> format::kHeadVersionShift);
  Core& core = core_of(header.session.head);
  end_run(core);
  header.session.cut_runs = 0;  // Earlier runs may have been dumped too.
  if (!take_session(core, header.session)) {
    return;
  }
  bool is_cut = false;
  const Words rest =
      image.subspan(format::kBufferHeaderWords - session_words_missing(header.session.head));
  if (header.annex_words > 3 && rest.size() >= header.annex_words) {
    core.decoder.decode_annex(rest.subspan(2, header.annex_words - 3U));
  }

  const format::Position& last = header.session.position;
  bool is_open = false;
  for (std::uint32_t age = std::min(last.sequence, header.blocks); age > 0; --age) {
    const std::uint32_t sequence = last.sequence - age;
    const std::size_t at =
        header.annex_words + std::size_t{sequence % header.blocks} * header.block_words;
    const Words slot = rest.subspan(std::min(at, rest.size()));
    const auto block = read_as<format::BlockHeader>(slot);
    const std::size_t length = block.head & format::kHeadLengthMask;
    const std::size_t words = length != 0 ? length : header.block_words;
    if (slot.size() < std::max<std::size_t>(words, format::kBlockHeaderWords + 1)) {
      is_cut = true;
    } else if (block.magic == format::kFrameMagic && block.position.sequence == sequence &&
               words > format::kBlockHeaderWords && words <= header.block_words) {
      is_open = length == 0;
      take_block(core, slot.first(words - 1));
    } else if (age != header.blocks) {
      // The oldest block of a ring is no damage: it was being reused as the dump was taken.
      ++damaged_frames_;
    }
  }
  cut_runs_ += is_cut ? 1 : 0;
  if (is_open) {
    recording_.details["state"] = "the target was still recording";
    core.refused = last.refused;
  } else {
    reach(core, last);
  }
  core.decoder.end_totals();
  end_run(core);
}

void LogReader::on_skipped(std::size_t bytes, bool damaged) {
  recording_.skipped_bytes += bytes;
  skipped_since_frame_ += bytes;
  damaged_frames_ += damaged ? 1 : 0;
}

void LogReader::on_newer_version(unsigned version) {
  throw Error(fmt::format(
      "{} has log format {}, and this tickprof reads formats up to {}\n"
      "Use the tickprof command of the release that the firmware was built with, or a later one.",
      options_.path, version, format::kVersion));
}

/// Returns whether its run is to be decoded.
bool LogReader::take_session(Core& core, format::Session session) {
  core.is_foreign = !firmware_.accepts(session);
  if (core.is_foreign) {
    break_off(core);
    core.early_blocks.clear();
    return false;
  }
  if ((session.cut_runs & format::kFirstSession) != 0 ||
      (session.cut_runs & format::kCutRunsMask) != core.cut_before) {
    break_off(core);
  }
  if (!core.running && !core.is_announced) {
    count_cut_runs(core, session);
  }
  core.is_resuming = core.running && (session.cut_runs & format::kRecovered) != 0;
  if (!core.has_session && options_.image != nullptr &&
      CounterInfo::of(session.counter).is_override) {
    override_bits_ = override_bits(*options_.image);
  }
  session.counter |= override_bits_ << 8;
  core.decoder.set_session(session);
  core.trigger_waited = (session.costs.probes & format::kTriggerWaited) != 0;
  if (!std::exchange(core.has_session, true) && options_.image != nullptr &&
      misses_sleep(*options_.image, CounterInfo::of(session.counter))) {
    recording_.doubts |= kTimeAwake;
  }
  if (session.reentered != 0 && options_.image != nullptr) {
    const symbols::Symbol* callee =
        options_.image->function_at(recording_.address_high | session.reentered);
    recording_.warnings.add(
        "counter-instrumented",
        fmt::format("QueryAndResetPerformanceCounter() calls {}, which has probes; they were "
                    "ignored there, but slow every event down\n"
                    "Mark it TICKPROF_NO_INSTRUMENT or exclude it. `tickprof check {}` shows the "
                    "whole chain.",
                    callee != nullptr ? callee->name : fmt::format("{:#x}", session.reentered),
                    options_.image->path()));
  }
  take_early_blocks(core);
  core.is_announced = true;
  return true;
}

void LogReader::take_block(Core& core, Words block) {
  const format::Position position = read_as<format::BlockHeader>(block).position;
  reach(core, position);
  core.block_began = position.time_low;
  const std::uint64_t events = core.decoder.decode(block.subspan(format::kBlockHeaderWords));
  ++core.sequence;
  core.events += events;
  recording_.events += events;
  ++recording_.blocks;
}

/// A run's session says how many runs in a row have been cut short before it, and how many events
/// they made. Some of both may have arrived.
void LogReader::count_cut_runs(Core& core, const format::Session& session) {
  const std::uint32_t runs = session.cut_runs & format::kCutRunsMask;
  // With a lower count, the run before was sent to its end, or the target was reset.
  const bool goes_on = core.is_cut && runs > core.cut_before;
  const std::uint32_t unseen_runs = runs - (goes_on ? core.cut_before + 1 : 0);
  const auto unseen_events = static_cast<std::int32_t>(
      session.cut_events - (goes_on ? core.cut_events_before + core.events : 0));
  // Only a stream is meant to be sent whole. Any other recording may be dropped on purpose.
  if (unseen_runs != 0 && (session.cut_runs & format::kCutStream) == 0) {
    discarded_runs_ += unseen_runs;
  } else if (runs != 0) {
    cut_runs_ += unseen_runs;
    recording_.restarts += unseen_runs;
    recording_.lost_events += std::max(unseen_events, 0);
    lost_unsent_ += std::max(unseen_events, 0);
  }
  core.cut_before = runs;
  core.cut_events_before = session.cut_events;
  core.events = 0;
  core.is_cut = false;
}

/// Only a new start does: the target was reset, or restarted the recording.
bool LogReader::goes_back(const Core& core, const format::Position& position) {
  return core.running && (static_cast<std::int32_t>(position.sequence - core.sequence) < 0 ||
                          join_words(position.events_low, position.events_high) < core.events ||
                          join_words(position.time_low, position.time_high) < core.decoder.ticks());
}

/// Another run has begun. Ends the one before, if it is still waiting for its end.
void LogReader::break_off(Core& core) {
  if (core.decoder.end_totals() || core.running || core.is_announced) {
    ++cut_runs_;
    ++recording_.restarts;
    core.is_cut = true;
    end_run(core);
  }
}

void LogReader::reach(Core& core, const format::Position& position) {
  const std::uint64_t events = join_words(position.events_low, position.events_high);
  const std::uint64_t ticks = join_words(position.time_low, position.time_high);
  if (goes_back(core, position)) {
    // The totals that wait are the new run's.
    ++cut_runs_;
    ++recording_.restarts;
    end_run(core);
  }
  core.is_announced = false;
  if (!core.running) {
    // One core may start again while the others record on.
    core.decoder.begin(position, core.ran && ticks >= core.decoder.ticks() && has_several_cores_);
    core.running = true;
    core.ran = true;
    ++recording_.runs;
    // Damage may have taken the first blocks that were kept.
    (core.trigger_waited && damaged_frames_ == 0 ? recording_.unkept_events : lost_before_) +=
        events;
    recording_.lost_events += events;
  } else {
    const std::uint64_t lost = events - core.events;
    core.decoder.move_to(position, lost);
    recording_.lost_events += lost;
    recording_.gaps += lost != 0 ? 1 : 0;
    lost_later_ += lost;
  }
  core.sequence = position.sequence;
  core.events = events;
  core.refused = position.refused;
}

void LogReader::end_run(Core& core) {
  core.is_announced = false;
  if (core.running) {
    core.decoder.end();
    core.running = false;
    ++recording_.ended_runs;
    const std::uint32_t refused = core.refused & format::kRefusedCountMask;
    refused_ += refused;
    refusal_reasons_ |= core.refused;
    recording_.lost_events += refused;
    recording_.untimed_events += refused;
  }
}

void LogReader::on_input_end() {
  firmware_.finish();
  std::uint64_t unknown_records = 0;
  for (const std::unique_ptr<Core>& core : cores_) {
    if (core) {
      if (!core->early_blocks.empty() && !core->has_session) {
        // With no session the costs and the firmware are unknown, but the events are sound.
        recording_.warnings.add("session-missing",
                                "the log is too short to say which firmware made it or what its "
                                "probes cost, so their cost is left in");
        take_session(*core, format::Session{});
      }
      take_early_blocks(*core);
      cut_runs_ += core->decoder.end_totals() || core->running || core->is_announced ? 1 : 0;
      end_run(*core);
      core->decoder.warn();
      refusal_reasons_ |= core->decoder.saw_unprivileged() ? format::kRefusedUnprivileged : 0;
      // Any function may have been called there too, and no such call is logged or counted.
      recording_.doubts |=
          (refusal_reasons_ & format::kRefusedUnprivileged) != 0 ? kCountIncomplete : Doubts{0};
      unknown_records += core->decoder.unknown_records();
    }
  }
  refuse_if_unusable();
  warn_of_loss();
  if (unknown_records != 0) {
    recording_.warnings.add(
        "unknown-records",
        fmt::format("{} record(s) of kinds that this tickprof does not know were skipped",
                    unknown_records));
  }
}

void LogReader::refuse_if_unusable() const {
  if (bytes_ == 0) {
    throw Error(fmt::format(
        "{} is empty\nCheck that tickprof_start() returned true, and that the firmware calls "
        "tickprof_drain_all().",
        options_.path));
  }
  if (frames_ == 0 && damaged_frames_ != 0) {
    throw NoLog(fmt::format(
        "{} holds a tickprof log, but no part of it is whole\n"
        "The link must carry all 8 bits unchanged: check the baud rate, and turn off newline "
        "translation and flow control.",
        options_.path));
  }
  if (frames_ == 0) {
    throw NoLog(
        fmt::format("{} is not a tickprof log, nor any other input that tickprof reads\n"
                    "Save the bytes that tickprof_drain() writes, or dump the buffer given to "
                    "tickprof_start().",
                    options_.path));
  }
  if (recording_.events != 0 || recording_.lost_events != 0 || recording_.has_totals) {
    return;
  }
  if (cut_runs_ != 0 || damaged_frames_ != 0 || recording_.runs == 0) {
    throw Error(
        fmt::format("{} is cut or damaged before its first whole block, so it holds no events\n"
                    "Call tickprof_stop(), then tickprof_drain_all(), and save all of it.",
                    options_.path));
  }
  throw Error(fmt::format(
      "{} is an empty log: no code with probes ran between tickprof_start() and tickprof_stop()\n"
      "Build with tickprof_instrument() or -finstrument-functions; `tickprof check` on the ELF "
      "file says whether it has probes.",
      options_.path));
}

void LogReader::warn_of_loss() {
  Warnings& warnings = recording_.warnings;
  if (damaged_frames_ != 0 || skipped_in_runs_ != 0) {
    warnings.add(
        "log-damaged",
        fmt::format(
            "part of {} is damaged or foreign, and was skipped; all whole blocks were decoded",
            options_.path));
  }
  if (cut_runs_ != 0) {
    warnings.add(
        "log-cut",
        fmt::format(
            "{} run(s) in {} break off before the end; all whole blocks were decoded{}", cut_runs_,
            options_.path,
            lost_unsent_ != 0 ? fmt::format(", and {} events were never sent", lost_unsent_) : ""));
  }
  if (discarded_runs_ != 0) {
    warnings.add("runs-discarded",
                 fmt::format("{} run(s) were never sent, since the firmware started another",
                             discarded_runs_));
  }
  if (lost_before_ + lost_later_ != 0) {
    warnings.add("events-lost",
                 fmt::format("events are missing: {} before the first block, {} after it; calls "
                             "that span a gap are left out of min and max",
                             lost_before_, lost_later_));
  }
  if ((refusal_reasons_ & format::kRefusedUnprivileged) != 0) {
    warnings.add("events-unprivileged",
                 "some code ran unprivileged, where a probe can neither mask interrupts nor read "
                 "the counter; its calls are missing, and its time is its task's or its caller's");
  }
  if ((refusal_reasons_ & format::kRefusedUnmaskable) != 0) {
    warnings.add("events-unmaskable",
                 fmt::format("{} event(s) were dropped, some or all in a handler that runs while "
                             "interrupts are masked (NMI, HardFault, or above TICKPROF_BASEPRI)",
                             refused_));
  }
}

}  // namespace tickprof
