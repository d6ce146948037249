#include "reader/log_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "reader/log_identity.h"

namespace tickprof {
namespace {

/// The session comes every eight blocks, so this outlasts several damaged ones.
constexpr std::size_t kMaxEarlyBlocks = 64;

}  // namespace

LogReader::LogReader(ReaderOptions options, Recording& recording, EventSink& sink)
    : options_(std::move(options)), recording_(recording), sink_(sink) {
  if (options_.image != nullptr) {
    expected_firmware_ = firmware_hash(*options_.image);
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
    cores_[number] = std::make_unique<Core>(number, recording_, sink_);
    cores_[number]->decoder.override_rate(options_.rate);
  }
  return *cores_[number];
}

void LogReader::on_frame(Words frame) {
  ++frames_;
  recording_.source = fmt::format("tickprof log, format {}", frame[1] >> format::kHeadVersionShift);
  Core& core = core_of(frame[1]);
  skipped_in_runs_ += core.running ? skipped_since_frame_ : 0;
  skipped_since_frame_ = 0;
  const Words content = frame.first(frame.size() - 1);
  const std::uint32_t kind = frame[1] >> format::kHeadKindShift & 0xF;
  if (kind == format::kSessionFrame && frame.size() >= format::kSessionFrameWords) {
    // Totals that still wait are those of a run whose end was lost.
    cut_ = (!core.running && core.decoder.end_totals()) || cut_;
    take_session(core, read_as<format::Session>(content));
  } else if (kind == format::kEndFrame && frame.size() >= format::kEndFrameWords) {
    const auto session = read_as<format::Session>(content);
    take_session(core, session);
    reach(core, session.position);
    core.decoder.end_totals();
    end_run(core);
  } else if (kind == format::kAnnexFrame) {
    core.decoder.decode_annex(content.subspan(2));
  } else if (kind == format::kBlockFrame && content.size() >= format::kBlockHeaderWords) {
    if (core.has_session) {
      take_block(core, content);
    } else {
      core.early_blocks.emplace_back(content.begin(), content.end());
      if (core.early_blocks.size() > kMaxEarlyBlocks) {
        core.early_blocks.pop_front();
      }
    }
  }
}

void LogReader::on_buffer(Words image) {
  ++frames_;
  const auto header = read_as<format::BufferHeader>(image);
  recording_.source = fmt::format("dump of a tickprof buffer, format {}",
                                  header.session.head >> format::kHeadVersionShift);
  Core& core = core_of(header.session.head);
  end_run(core);
  take_session(core, header.session);
  const Words rest = image.subspan(format::kBufferHeaderWords);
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
      cut_ = true;
    } else if (block.magic == format::kFrameMagic && block.position.sequence == sequence &&
               words > format::kBlockHeaderWords && words <= header.block_words) {
      is_open = length == 0;
      take_block(core, slot.first(words - 1));
    } else if (age != header.blocks) {
      // The oldest block of a ring is no damage: it was being reused as the dump was taken.
      ++damaged_frames_;
    }
  }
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

void LogReader::take_session(Core& core, const format::Session& session) {
  check_firmware(session);
  core.decoder.set_session(session);
  core.has_session = true;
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
  for (const std::vector<std::uint32_t>& block : std::exchange(core.early_blocks, {})) {
    take_block(core, block);
  }
}

void LogReader::check_firmware(const format::Session& session) {
  if (options_.image == nullptr && !options_.force) {
    throw Error(
        fmt::format("{} is a tickprof log, whose names are in the firmware's ELF file\n"
                    "Give that file first: tickprof report firmware.elf {}",
                    options_.path, options_.path));
  }
  if (session.firmware == 0 || expected_firmware_ == 0) {
    recording_.details["firmware"] = "not identified: link with tickprof.ld to have it checked";
    return;
  }
  recording_.details["firmware"] = fmt::format("{:08x}", session.firmware);
  if (session.firmware == expected_firmware_) {
    return;
  }
  const std::string problem = fmt::format(
      "{} was recorded by another build of the firmware than {} (code hash {:08x}, not "
      "{:08x})",
      options_.path, options_.image->path(), session.firmware, expected_firmware_);
  if (!options_.force) {
    throw Error(problem +
                "\nGive the ELF file that the target was running, or record again. If only a "
                "flashing tool changed the code, add --force.");
  }
  recording_.warnings.add("firmware-mismatch", problem + "\nThe names may be wrong.");
}

void LogReader::take_block(Core& core, Words block) {
  reach(core, read_as<format::BlockHeader>(block).position);
  const std::uint64_t events = core.decoder.decode(block.subspan(format::kBlockHeaderWords));
  ++core.sequence;
  core.events += events;
  recording_.events += events;
  ++recording_.blocks;
}

void LogReader::reach(Core& core, const format::Position& position) {
  const std::uint64_t events = join_words(position.events_low, position.events_high);
  const std::uint64_t ticks = join_words(position.time_low, position.time_high);
  if (core.running && (static_cast<std::int32_t>(position.sequence - core.sequence) < 0 ||
                       events < core.events || ticks < core.decoder.ticks())) {
    // Only a new start goes backwards: the target was reset, or restarted the recording.
    cut_ = true;
    ++recording_.restarts;
    end_run(core);
  }
  if (!core.running) {
    // One core may start again while the others record on.
    core.decoder.begin(position, core.ran && ticks >= core.decoder.ticks() && has_several_cores_);
    core.running = true;
    core.ran = true;
    ++recording_.runs;
    lost_before_ += events;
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
  if (core.running) {
    core.decoder.end();
    core.running = false;
    ++recording_.ended_runs;
    const std::uint32_t refused = core.refused & format::kRefusedCountMask;
    refused_ += refused;
    refusal_reasons_ |= core.refused;
    recording_.lost_events += refused;
  }
}

void LogReader::on_input_end() {
  std::uint64_t unknown_records = 0;
  for (const std::unique_ptr<Core>& core : cores_) {
    if (core) {
      if (!core->early_blocks.empty()) {
        // With no session the costs and the firmware are unknown, but the events are sound.
        recording_.warnings.add("session-missing",
                                "the log is too short to say which firmware made it or what its "
                                "probes cost, so their cost is left in\nRecord for longer.");
        take_session(*core, format::Session{});
      }
      cut_ = core->decoder.end_totals() || cut_ || core->running;
      end_run(*core);
      core->decoder.warn();
      unknown_records += core->decoder.unknown_records();
    }
  }
  refuse_if_unusable();
  warn_of_loss();
  if (unknown_records != 0) {
    recording_.warnings.add("unknown-records",
                            fmt::format("{} record(s) of kinds that this tickprof does not know "
                                        "were skipped\nA later release can show them.",
                                        unknown_records));
  }
}

void LogReader::refuse_if_unusable() const {
  if (bytes_ == 0) {
    throw Error(fmt::format(
        "{} is empty\nCheck that tickprof_start() returned true, and that the firmware calls "
        "tickprof_drain() until it returns 0.",
        options_.path));
  }
  if (frames_ == 0 && damaged_frames_ != 0) {
    throw Error(fmt::format(
        "{} holds a tickprof log, but no part of it is whole\n"
        "The link must carry all 8 bits unchanged: check the baud rate, and turn off newline "
        "translation and flow control.",
        options_.path));
  }
  if (frames_ == 0) {
    throw Error(
        fmt::format("{} is not a tickprof log, nor any other input that tickprof reads\n"
                    "Save the bytes that tickprof_drain() writes, or dump the buffer given to "
                    "tickprof_start().",
                    options_.path));
  }
  if (recording_.events != 0 || recording_.lost_events != 0 || recording_.has_totals) {
    return;
  }
  if (cut_ || damaged_frames_ != 0 || recording_.runs == 0) {
    throw Error(fmt::format(
        "{} is cut or damaged before its first whole block, so it holds no events\n"
        "Call tickprof_stop(), then tickprof_drain() until it returns 0, and save all of it.",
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
        fmt::format("part of {} is damaged or foreign, and was skipped; all whole blocks "
                    "were decoded\nCheck the link's speed and wiring, and that nothing else "
                    "writes to it.",
                    options_.path));
  }
  if (cut_) {
    warnings.add(
        "log-cut",
        fmt::format("a run in {} breaks off before its end; all whole blocks were decoded\n"
                    "For a whole log, call tickprof_stop(), then tickprof_drain() until it "
                    "returns 0.",
                    options_.path));
  }
  if (lost_before_ + lost_later_ != 0) {
    warnings.add(
        "events-lost",
        fmt::format("events are missing: {} before the first block, {} after it; calls that "
                    "span a gap are left out of min and max\n"
                    "To keep more, use a larger buffer, drain a stream more often, or probe fewer "
                    "functions (`tickprof tune`).",
                    lost_before_, lost_later_));
  }
  if ((refusal_reasons_ & format::kRefusedUnprivileged) != 0) {
    warnings.add(
        "events-unprivileged",
        fmt::format("{} event(s) were dropped, some or all in unprivileged code, which can "
                    "neither mask interrupts nor read the counter\n"
                    "Profile that code in privileged mode, or sample it. On Linux, only the thread "
                    "that started records.",
                    refused_));
  }
  if ((refusal_reasons_ & format::kRefusedUnmaskable) != 0) {
    warnings.add("events-unmaskable",
                 fmt::format("{} event(s) were dropped, some or all in a handler that runs while "
                             "interrupts are masked (NMI, HardFault, or above TICKPROF_BASEPRI)\n"
                             "Their time counts for the code that they interrupted.",
                             refused_));
  }
}

}  // namespace tickprof
