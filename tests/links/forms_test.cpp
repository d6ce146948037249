// Inputs as users really get them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "links/links.h"
#include "reader/log/frame_scanner.h"

namespace tickprof::test {
namespace {

constexpr uint64_t kRounds = 40;

/// One run, as the drain sent it, as console lines, and as all of RAM at its end.
struct Sample {
  Sample() {
    FirmwareSpec spec = stream_spec(kRounds, "send_everywhere", {"PACKED"});
    spec.plain_sources.push_back(scratch_file("everywhere.c", R"(
      #include <tickprof/console.h>
      #include <tickprof/rtt.h>
      #include "board.h"
      static char ring_before_the_buffer[2048] = {1};
      void sink_open(void) { tickprof_rtt_start(ring_before_the_buffer, 2048); }
      size_t send_everywhere(void* context, const void* data, size_t size) {
        tickprof_rtt_write(context, data, size);
        tickprof_printf_write(context, data, size);
        return board_write_log(context, data, size);
      }
      void sink_close(void) { board_write_file("ram.bin", (void*)0x20000000, 80000); })"));
    run = build_and_run(spec);
    log = read_file(run.log);
    ram = read_file(run.directory / "ram.bin");
  }

  FirmwareRun run;
  std::string log;
  std::string ram;
};

Report decode(const Sample& sample, const std::string& input) {
  return report({sample.run.elf, scratch_file("input", input)});
}

std::string intel_hex(const std::string& bytes, const std::string& address) {
  const Path binary = scratch_file("ram.bin", bytes);
  const Path hex = binary.string() + ".hex";
  run_ok({"objcopy", "-I", "binary", "-O", "ihex", "--change-addresses", address, binary, hex});
  return read_file(hex);
}

std::string utf16(const std::string& text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide += {letter, '\0'};
  return wide;
}

/// With timestamps, colours, CRLF and other output, on a terminal that wraps at `width`.
std::string saved_by_terminal(const std::string& lines, size_t width) {
  std::string text = "\xEF\xBB\xBF=~=~ PuTTY log ~=~=\r\nmail me @TP or not\r\n:0100000000FF\r\n";
  for (const std::string& line : split(lines)) {
    std::string stamped = "[12:00:01.250] " + line;
    if (stamped.size() > width) stamped.insert(width, "\x1B[K\r\n");
    text += "\x1B[0;32m" + stamped + "\x1B[0m\r\n\r\n[12:00:01.251] temperature=21;ok\r\n";
  }
  return text;
}

/// On port 0, a byte to a packet, between the packets of other sources.
std::string through_swo(const std::string& bytes) {
  std::string swo = std::string(5, '\0') + "\x80";
  for (size_t i = 0; i < bytes.size(); ++i) {
    swo += {'\x01', bytes[i]};
    if (i % 11 == 0) swo += "\x70\x94\x81\x81\x01\x0E\x01\x01\x0A\x01\x01";
  }
  return swo;
}

Strings all_forms(const Sample& sample) {
  const std::string hex = intel_hex(sample.ram, "0x2000F000");
  std::string lower = hex;
  for (char& letter : lower) letter = static_cast<char>(std::tolower(letter));
  return {"U-Boot 2024\r\n\xB7T\xFF boot: \n" + sample.log + "\r\nbye\r\n",
          sample.ram,
          hex,
          "\xEF\xBB\xBF"
          "A dump\n\n" +
              lower,
          utf16(hex),
          intel_hex(sample.ram, "0xF000"),
          sample.run.out,
          saved_by_terminal(sample.run.out, 200),
          saved_by_terminal(sample.run.out, 80),
          utf16(saved_by_terminal(sample.run.out, 17)),
          through_swo(sample.log),
          through_swo(sample.run.out)};
}

TEST(Forms, AllGiveTheSameReport) {
  const Sample sample;
  ASSERT_TRUE(
      contains(sample.ram.substr(0, sample.ram.find("\xB7TB\xF5")), frames_of(sample.log)[1]))
      << "the dump must hold stale frames ahead of the buffer";
  int number = 0;
  for (const std::string& form : all_forms(sample)) {
    EXPECT_EQ(differences(decode(sample, form), kRounds), "") << "form " << number++;
  }
}

TEST(Forms, AreAcceptedByEveryCommand) {
  const Sample sample;
  const Path console = scratch_file("console.log", saved_by_terminal(sample.run.out, 80));
  for (const char* command : {"tree", "replay", "crash"}) {
    EXPECT_EQ(run_tickprof_ok({command, sample.run.elf, console}).out,
              run_tickprof_ok({command, sample.run.elf, sample.run.log}).out);
  }
}

struct Collector : FrameSink {
  void on_frame(Words frame) override { words.insert(words.end(), frame.begin(), frame.end()); }
  void on_buffer(Words image) override { on_frame(image); }
  void on_skipped(size_t /*bytes*/, bool /*damaged*/) override {}
  void on_newer_version(unsigned /*version*/) override {}
  void on_input_end() override {}
  std::vector<uint32_t> words;
};

std::vector<uint32_t> scan(const std::string& input, size_t longest_piece) {
  std::mt19937 random(static_cast<unsigned>(longest_piece));
  Collector collector;
  FrameScanner scanner(collector);
  for (Bytes rest(reinterpret_cast<const uint8_t*>(input.data()), input.size()); !rest.empty();) {
    const size_t size = std::min(rest.size(), 1 + random() % longest_piece);
    scanner.feed(rest.first(size));
    rest = rest.subspan(size);
  }
  scanner.finish();
  return collector.words;
}

TEST(Forms, MayArriveInPiecesOfAnySize) {
  for (const std::string& form : all_forms(Sample())) {
    const std::vector<uint32_t> whole = scan(form, 1 << 30);
    ASSERT_GT(whole.size(), kRounds * kEventsPerRound);
    EXPECT_TRUE(scan(form, form.size() < 20000 ? 1 : 9) == whole);
    EXPECT_TRUE(scan(form, 700) == whole);
  }
}

TEST(Forms, ThatAreMixedGiveTheSameInPiecesOfAnySize) {
  const Sample sample;
  const Strings frames = frames_of(sample.log);
  std::string ports;
  for (size_t i = 0; i < frames.size(); ++i) {
    for (const char byte : frames[i]) ports += {i % 2 == 0 ? '\x09' : '\x01', byte};
  }
  for (const std::string& mixed :
       {ports, intel_hex(sample.ram, "0") + sample.ram.substr(0, 9000)}) {
    EXPECT_TRUE(scan(mixed, 9) == scan(mixed, 1 << 30));
  }
}

TEST(Forms, ADamagedLineCostsOnlyWhatDependsOnIt) {
  const Sample sample;
  Strings lines = split(sample.run.out);
  lines[lines.size() / 2].insert(30, "irq!\n");
  const std::string console = fmt::format("{}", fmt::join(lines, "\n"));

  const size_t in_the_second_block = sample.ram.find("\xB7TB\xF5") + 1500;
  lines = split(intel_hex(sample.ram, "0"));
  lines[in_the_second_block / 16][12] ^= 1;
  const std::string hex = fmt::format("{}", fmt::join(lines, "\n"));

  std::string swo = through_swo(sample.log);
  swo.erase(swo.size() / 2, 1);

  for (const std::string& damaged : {console, hex, swo}) {
    const Report found = decode(sample, damaged);
    EXPECT_GT(found.lost_events, 0);
    EXPECT_EQ(found.events + found.lost_events, kRounds * kEventsPerRound);
    EXPECT_EQ(wrong_durations(found), "");
    EXPECT_TRUE(has_warning(found, "log-damaged") || has_warning(found, "log-cut"));
  }
}

TEST(Forms, AnInputWithoutALogSaysSo) {
  const Sample sample;
  const auto error = [&](const std::string& input) {
    const ProcessResult result =
        run_tickprof({"report", sample.run.elf, scratch_file("input", input)});
    EXPECT_EQ(result.status, 2);
    return result.err;
  };
  EXPECT_TRUE(contains(error(intel_hex(std::string(999, 'x'), "0")), "not a tickprof log"));
  const Strings lines = split(sample.run.out);
  std::string garbled = lines[0] + "\n" + lines[1];
  garbled[30] = garbled[30] == 'A' ? 'B' : 'A';
  EXPECT_TRUE(contains(error(garbled), "no part of it is whole"));
}

}  // namespace
}  // namespace tickprof::test
