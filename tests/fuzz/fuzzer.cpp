// The libFuzzer target for the parser that FUZZ_PARSER names; `run` sets it up.
//
// An input may be refused with an Error. Otherwise its figures must be consistent, and the same
// however it is cut into pieces.

#include <array>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <set>

#include "analysis/call_tree.h"
#include "analysis/data_profile.h"
#include "analysis/kernel_objects.h"
#include "analysis/profile.h"
#include "analysis/schedule.h"
#include "base/error.h"
#include "base/text.h"
#include "parsers.h"
#include "reader/detect.h"
#include "stacks/contexts/core_merger.h"
#include "stacks/stack_builder.h"

namespace tickprof {
namespace {

using Input = std::vector<std::uint8_t>;

std::string_view parser() {
  static const std::string kParser = std::getenv("FUZZ_PARSER");
  return kParser;
}

/// No mutation would get past a checksum, so they are put right.
void reseal(Input& input) {
  const auto word = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &input[at], 4);
    return value;
  };
  for (std::size_t at = 0; at + 12 <= input.size(); ++at) {
    const std::size_t end = at + std::size_t{4} * (word(at + 4) & format::kHeadLengthMask);
    if (word(at) == format::kFrameMagic && end >= at + 12 && end <= input.size()) {
      std::uint32_t sum = format::kFrameMagic;
      for (std::size_t i = at + 4; i + 4 < end; i += 4) sum = format::mix(sum, word(i));
      std::memcpy(&input[end - 4], &sum, 4);
    }
    format::BufferHeader header{};
    if (word(at) == format::kBufferMagic && at + sizeof header <= input.size()) {
      std::memcpy(&header, &input[at], sizeof header);
      header.check = format::buffer_check(header);
      std::memcpy(&input[at], &header, sizeof header);
    }
  }
}

/// Holds the stacks to what Observer promises.
class Contract : public Observer {
 public:
  void on_enter(const Entry& entry) override {
    assert(entry.depth == open_[entry.context].size());
    open_[entry.context].push_back(entry.function);
  }

  void on_exit(const Call& call) override {
    assert(call.self <= call.total && call.new_total <= call.total);
    std::vector<FunctionId>& open = open_[call.context];
    if (call.how_started != CallStart::kUnknown) {
      assert(!open.empty() && open.back() == call.function);
      open.pop_back();
    }
    assert(call.depth == open.size());
  }

  void on_finish() override {
    for (const auto& each : open_) assert(each.second.empty());
  }

 private:
  std::map<ContextId, std::vector<FunctionId>> open_;
};

/// The input's size chooses among the options.
std::pair<ReaderOptions, Scope> options_for(std::size_t size) {
  static const symbols::Image kImage(std::getenv("FUZZ_FIRMWARE"));
  ReaderOptions options{.path = "input", .force = true};
  Scope scope;
  options.image = parser() == "capture" ? nullptr : &kImage;
  const std::size_t choice = size % 16;
  if (choice == 1) scope = {.from = Span{11}, .to = Span{900}};
  if (choice == 2) scope = {.trigger = "filter", .after_trigger = true};
  if (choice == 3) scope.contexts = {"worker", "D0"};
  if (choice == 5) options.rate = 3;
  if (parser() == "capture" && choice == 6) options.pin_groups = {"D0,D1=a,b"};
  if (parser() == "capture" && choice == 7) options.glitch = "3";
  if (parser() == "trace" && choice == 6) options.mode = "call-site";
  if (parser() == "trace" && choice == 7) options.mode = "entry-exit";
  if (parser() == "trace" && size == 256) options.mtb_position = "0x24";
  if (parser() == "etm" && choice != 4) options.trace_source = "etm";
  if (parser() == "etm" && choice == 6) options.mode = "call-site";
  if (parser() == "etm" && choice > 11) options.etm_registers = {"ETMCR=0x1000,TRCIDR0=0x280006e1"};
  return {options, scope};
}

/// Returns each function's calls and times, or nothing for a refusal. A Profile that is alone takes
/// the fast path.
std::optional<std::vector<std::uint64_t>> decode(Bytes input, std::size_t piece, bool alone) {
  const auto [options, scope] = options_for(input.size());
  Model model(options.image);
  Profile profile(model);
  CallTree tree(model);
  Schedule schedule(model);
  KernelObjects kernel(model);
  DataNames names(model.image);
  DataProfile data(names);
  Contract contract;
  std::vector<Observer*> observers{&profile, &tree, &schedule, &kernel, &data, &contract};
  observers.resize(alone ? 1 : observers.size());
  try {
    StackBuilder stacks(model, scope, observers);
    CoreMerger merger(stacks, model);
    const std::unique_ptr<Reader> reader = make_reader(options, model.recording, merger);
    for (std::size_t at = 0; at < input.size(); at += piece) {
      reader->feed(input.subspan(at, std::min(piece, input.size() - at)));
    }
    reader->finish();
    merger.finish();
  } catch (const Error& error) {
    assert(*error.what() != '\0');
    return std::nullopt;
  }
  std::vector<std::uint64_t> figures{model.recording.events, model.recording.lost_events,
                                     model.raw_ticks, model.overhead_ticks};
  // Whichever observer asks first gives a made-up row its id.
  std::multiset<std::array<std::uint64_t, 7>> rows;
  for (FunctionId id = 0; id < profile.functions().size(); ++id) {
    const FunctionStats& each = profile.functions()[id];
    rows.insert({std::hash<std::string>{}(model.functions[id].name), each.calls, each.self,
                 each.total, each.elapsed, each.durations.max(), each.durations.quantile(0.5)});
  }
  for (const auto& row : rows) figures.insert(figures.end(), row.begin(), row.end());
  return figures;
}

}  // namespace
}  // namespace tickprof

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickprof;
  static const std::map<std::string_view, void (*)(std::string_view)> kWithoutEvents = {
      {"printf", fuzz::format_message},
      {"exclusions", fuzz::read_exclusions},
      {"thumb", fuzz::patch_code},
      {"gdb", fuzz::talk_to_gdb_server},
      {"ci", fuzz::read_ci_file},
      {"build", fuzz::read_build_file},
      {"renode", fuzz::filter_renode_platform}};
  if (const auto found = kWithoutEvents.find(parser()); found != kWithoutEvents.end()) {
    found->second(text::view({data, size}));
    return 0;
  }
  Input input(data, data + size);
  if (parser() == "log" || parser() == "dump") reseal(input);
  const auto whole = decode(input, size, true);
  assert(whole == decode(input, 1 + size % 97, false));
  return 0;
}
