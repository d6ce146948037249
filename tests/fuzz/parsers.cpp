#include "parsers.h"

#include <cassert>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "analysis/limits.h"
#include "analysis/printf.h"
#include "analysis/report_file.h"
#include "base/error.h"
#include "base/text.h"
#include "input/gdb_client.h"
#include "patch/flash.h"
#include "rules/policy.h"
#include "stacks/waits/instruction_text.h"
#include "symbols/operation.h"
#include "symbols/patches.h"
#include "symbols/source_marks.h"
#include "tune/plan.h"

namespace tickprof::fuzz {
namespace {

const symbols::Image& firmware() {
  static const symbols::Image kImage(std::getenv("FUZZ_FIRMWARE"));
  return kImage;
}

std::string scratch_path(const std::string& name) {
  return std::getenv("FUZZ_WORK") + ('/' + name);
}

std::string as_file(std::string_view text) {
  const std::string path = scratch_path("input");
  std::filesystem::remove(path);  // Some file systems write a shortened file out at once.
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Returns false for a refusal.
template <typename Work>
bool attempt(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    assert(*error.what() != '\0');
    return false;
  }
}

/// Nothing if the file is refused.
std::optional<std::vector<rules::Verdict>> verdicts(const std::string& exclusions) {
  rules::Policy policy;
  const bool is_good = policy.add_rules(exclusions).empty();
  std::vector<rules::Verdict> all;
  for (const char* symbol : {"uart_init", "_ZN3dsp3FirIfE3runEi", "_ZN12_GLOBAL__N_13VecmlEi"}) {
    all.push_back(policy.judge({symbol, "Drivers/src/uart.c"}));
  }
  return is_good ? std::optional(all) : std::nullopt;
}

class ScriptedServer : public Connection {
 public:
  ScriptedServer(Bytes replies, std::size_t piece) : rest_(replies), piece_(piece) {}

  Bytes receive(std::chrono::milliseconds /*timeout*/) override {
    if (rest_.empty()) end("there is no more");
    const Bytes taken = rest_.first(std::min(piece_, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  void send(std::string_view /*bytes*/) override {}

 private:
  Bytes rest_;
  std::size_t piece_;
};

/// What the client makes of the replies.
std::string conversation(std::string_view replies, std::size_t piece) {
  std::string learnt;
  attempt([&] {
    GdbClient client(std::make_unique<ScriptedServer>(as_bytes(replies), piece), "the fuzzer");
    for (std::uint64_t size = 4;; size *= 2) {
      const std::vector<std::uint8_t> bytes = client.read(0x2000'0000, size);
      assert(bytes.size() == size);
      learnt += text::view(bytes);
      learnt += client.ask("Z0,100,2");
      learnt += fmt::format("{} {}", client.resume("c", std::chrono::hours(1)), client.stops());
    }
  });
  return learnt;
}

}  // namespace

/// The format's own bytes serve as its values. No conversion may make much of few letters.
void format_message(std::string_view format) {
  std::vector<PrintedValue> values(std::min<std::size_t>(format.size() / 4, 12));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i].is_wide = format[i] % 2 != 0;
    std::memcpy(&values[i].bits, &format[i], std::min<std::size_t>(format.size() - i, 1 + i % 8));
  }
  const std::string text = format_printf(format, values, [](std::uint64_t at) {
    return at % 2 != 0 ? std::optional<std::string>("%n") : std::nullopt;
  });
  assert(text.size() <= format.size() + 1024 * values.size());
  assert(text.starts_with(format.substr(0, format.find('%'))));
}

/// A rule that `tune` adds for another function leaves the file's meaning as it is.
void read_exclusions(std::string_view text) {
  const auto before = verdicts(std::string(text));
  const tune::Plan plan{.demoted = {{.name = "other", .rules = {"other"}}}, .has_samples = true};
  const std::string tuned = tune::exclusion_file(plan, std::string(text));
  assert(!before || verdicts(tuned) == before);
}

/// Its patches must be ones that can be taken out again.
void patch_code(std::string_view code) {
  const std::uint64_t address =
      firmware().find_section(".fuzzed").value_or(symbols::Range{}).address;
  const Bytes old = firmware().bytes_at(address);
  std::string file(std::filesystem::file_size(firmware().path()), '\0');
  std::ifstream(firmware().path(), std::ios::binary).read(file.data(), std::ssize(file));
  code.copy(&file.at(file.find(text::view(old))), old.size());
  const symbols::Image linked(as_file(file));
  if (!attempt([&] { patch::patch(linked, {}, scratch_path("patched")); })) {
    assert(code != text::view(old));
    return;
  }
  const symbols::Image probed(scratch_path("patched"));
  std::vector<std::uint8_t> restored(old.size());
  std::ranges::copy(probed.bytes_at(address).first(old.size()), restored.begin());
  probed.patches().restore(address, restored);
  assert(std::ranges::equal(restored, linked.bytes_at(address)));
}

/// The checksums that are given as `#..` are put right.
void talk_to_gdb_server(std::string_view replies) {
  std::string sealed(replies);
  unsigned sum = 0;
  for (std::size_t at = 0; at < sealed.size(); ++at) {
    if (sealed.compare(at, 3, "#..") == 0)
      sealed.replace(at + 1, 2, fmt::format("{:02x}", sum % 256));
    sum = sealed[at] == '$' ? 0 : sum + sealed[at];
  }
  assert(conversation(sealed, sealed.size()) == conversation(sealed, 1 + sealed.size() % 7));
}

void read_ci_file(std::string_view text) {
  const std::string path = as_file(text);
  attempt([&] {
    for (const Limit& limit : read_limits(path)) {
      assert(!limit.bounds.empty());
      for (const Bound& bound : limit.bounds) {
        assert(bound.share >= 0 && bound.share <= 1 && bound.time.amount >= 0);
        bound.time.ticks(168'000'000);
      }
    }
  });
  attempt([&] {
    const Snapshot report = read_report(path);
    assert(is_report(path) || text.size() > 1024);
    assert(report.whole >= 0);
  });
}

void read_build_file(std::string_view text) {
  const std::string path = as_file(text);
  symbols::SourceMarks marks;
  assert(!marks.is_marked({path, 0}));
  assert(!marks.is_marked({path, 2 + static_cast<unsigned>(std::ranges::count(text, '\n'))}));

  static const symbols::ElfFile kFile(firmware().path());
  attempt([&] {
    constexpr std::uint32_t kThunks = 0x10'0000;
    const patch::Space space =
        patch::find_space(firmware(), kFile, {}, {.map_file = path, .thunks_at = kThunks});
    assert(!space.end || *space.end > kThunks);
  });

  attempt([&] {
    const auto patches = symbols::Patches::read(as_bytes(text));
    const std::vector<std::uint8_t> again = patches.bytes();
    constexpr std::size_t kFirstCount = 12;
    assert(text.substr(kFirstCount).starts_with(text::view(again).substr(kFirstCount)));
    std::vector<std::uint8_t> code(1 + text.size() % 16);
    patches.restore(256, code);
  });

  const std::string line(text.substr(0, std::min<std::size_t>(text.find('\n'), 200)));
  const auto as_demangled = [](const std::string& symbol) { return symbol.substr(2); };
  (void)rules::names_of("_Z" + line, as_demangled).include(line);
  const InstructionText instruction(line);
  assert(instruction.results().size() <= instruction.words().size());
  assert(instruction.sources().size() <= instruction.words().size());
  const symbols::Operation operation =
      symbols::interpret({.address = 0x100, .size = 4, .text = line}, firmware(), true);
  assert(operation.result < symbols::kRegisterCount);
}

}  // namespace tickprof::fuzz
