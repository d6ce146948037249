#include "manual/page.h"

#include <cmark.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>
#include <regex>
#include <stdexcept>

#include "flags/plugin_flags.h"

namespace tickprof::test {
namespace {

namespace fs = std::filesystem;

std::string anchor_of(cmark_node* heading) {
  std::string anchor;
  for (cmark_node* part = cmark_node_first_child(heading); part != nullptr;
       part = cmark_node_next(part)) {
    const char* text = cmark_node_get_literal(part);
    for (const unsigned char c : std::string(text == nullptr ? "" : text)) {
      if (c == ' ') anchor += '-';
      if (std::isalnum(c) || c == '-' || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
  }
  return anchor;
}

void collect(cmark_node* node, Markdown& page) {
  const cmark_node_type type = cmark_node_get_type(node);
  if (type == CMARK_NODE_CODE_BLOCK && cmark_node_get_fence_info(node) != std::string("text")) {
    page.blocks.push_back({cmark_node_get_start_line(node), cmark_node_get_literal(node)});
  }
  if (type == CMARK_NODE_CODE) page.spans.emplace_back(cmark_node_get_literal(node));
  if (type == CMARK_NODE_HEADING) page.anchors.push_back(anchor_of(node));
  if (const char* link = cmark_node_get_url(node)) page.links.emplace_back(link);
  for (node = cmark_node_first_child(node); node != nullptr; node = cmark_node_next(node)) {
    collect(node, page);
  }
}

/// `record` and `watch` would open whichever port the page names.
bool runs_by_itself(const std::string& block) {
  return std::ranges::all_of(split(block), [](const std::string& line) {
    return line.starts_with("tickprof ") && !contains(line, "tickprof record") &&
           !contains(line, "tickprof watch");
  });
}

struct Figure {
  double value;     ///< A time is in seconds.
  double rounding;  ///< One in its last decimal place, if it has any.
};

/// A line of output: its words, with # for each figure and path, and the figures.
struct Line {
  std::string shape;
  std::vector<Figure> figures;
};

Line parse_line(const std::string& text) {
  static const std::regex kVariable(R"(/\S+|(\d[\d,.]*)(?: ([mun]?s)\b)?)");
  static const std::map<std::string, double> kUnits = {
      {"", 1}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};
  Line line{std::regex_replace(text, kVariable, "#"), {}};
  std::erase(line.shape, ' ');
  for (std::sregex_iterator each(text.begin(), text.end(), kVariable), end; each != end; ++each) {
    std::string digits = each->str(1);
    std::erase(digits, ',');
    if (digits.empty()) continue;
    const double unit = kUnits.at(each->str(2));
    const size_t point = digits.find('.');
    const double rounding =
        point == std::string::npos ? 0 : std::pow(0.1, digits.size() - point - 1);
    line.figures.push_back({std::stod(digits) * unit, rounding * unit});
  }
  return line;
}

bool is_within_a_tenth(const Figure& shown, const Figure& printed) {
  return std::abs(shown.value - printed.value) <= printed.value / 10 + shown.rounding;
}

Path page_of_this_test() {
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  for (const Path& page : all_pages()) {
    if (test_name(page) == name) return page;
  }
  throw std::runtime_error("there is no page for the test " + name);
}

}  // namespace

Markdown read_markdown(const Path& file) {
  const std::string text = read_file(source_path(file));
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> root(
      cmark_parse_document(text.data(), text.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  Markdown page;
  collect(root.get(), page);
  return page;
}

std::vector<Path> all_pages() {
  std::vector<Path> pages = {source_path("README.md")};
  for (const auto& entry : fs::recursive_directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

std::string test_name(const Path& page) {
  std::string name;
  for (const std::string& word : split(page.stem().string(), '-')) {
    name += static_cast<char>(std::toupper(word.at(0))) + word.substr(1);
  }
  return name;
}

std::string with(std::string text, const std::string& placeholder, const std::string& value) {
  if (!contains(text, placeholder)) throw std::runtime_error("no " + placeholder + " in\n" + text);
  for (size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += value.size()) {
    text.replace(at, placeholder.size(), value);
  }
  return text;
}

std::string quoted(const Strings& words) {
  std::string line;
  for (const std::string& word : words) {
    line += " '" + (contains(word, "'") ? with(word, "'", R"('\'')") : word) + "'";
  }
  return line.substr(1);
}

std::string program(const std::string& top, std::string body) {
  std::string includes;
  for (const std::string& line : split(body)) {
    if (!line.starts_with("#include")) continue;
    includes += line + "\n";
    body = with(body, line, "");
  }
  return R"(#include <tickprof/tickprof.h>
#include "board.h"
volatile uint32_t sink;
__attribute__((noinline)) void run(void) { for (int i = 0; i < 100; ++i) sink = sink + 1; }
__attribute__((unused)) BOARD_INLINE void begin(void) {
  static uint32_t words[2048];
  ReportTicksPerSecond(BOARD_TIMER_HZ);
  tickprof_start(words, sizeof words, TICKPROF_UNTIL_FULL);
}
__attribute__((unused)) BOARD_INLINE void finish(void) {
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {}
}
)" + includes +
         top + (contains(top, "int main(") ? "" : "\nint main(void) {\n" + body + "\nreturn 0;\n}");
}

FirmwareSpec spec_of(const std::string& program, FirmwareSpec spec, const std::string& extension) {
  spec.sources.insert(spec.sources.begin(), scratch_file("main" + extension, program + "\n"));
  spec.flags.emplace_back("-Werror");
  return spec;
}

FirmwareRun run_c(const std::string& top, const std::string& body, const FirmwareSpec& spec) {
  return build_and_run(spec_of(program(top, body), spec));
}

Path freertos_kernel() {
  const char* given = std::getenv("FREERTOS_KERNEL_PATH");
  const Path kernel = given != nullptr ? given : source_path("build/freertos");
  return fs::exists(kernel / "tasks.c") || std::getenv("CI") != nullptr ? kernel : Path();
}

FirmwareSpec with_freertos(FirmwareSpec spec, const Path& configuration) {
  const Path kernel = freertos_kernel();
  for (const char* source : {"tasks.c", "queue.c", "list.c", "portable/GCC/ARM_CM3/port.c",
                             "portable/MemMang/heap_4.c"}) {
    spec.plain_sources.push_back(kernel / source);
  }
  spec.includes = {configuration, kernel / "include", kernel / "portable/GCC/ARM_CM3"};
  spec.counter = Counter::kTimer;
  return with_plugin(spec, {"after-inlining"});
}

void expect_looks_like(const std::string& sample, const std::string& output, Figures figures) {
  const Strings lines = split(output);
  auto at = lines.begin();
  for (const std::string& text : split(sample)) {
    const Line shown = parse_line(text);
    if (shown.shape == "...") continue;
    at = std::find_if(at, lines.end(), [&](const std::string& line) {
      const Line printed = parse_line(line);
      return printed.shape == shown.shape &&
             (figures == Figures::kAny ||
              std::ranges::equal(shown.figures, printed.figures, is_within_a_tenth));
    });
    ASSERT_NE(at, lines.end()) << "the page shows\n" << text << "\nbut the output is\n" << output;
    ++at;
  }
}

Page::Page(const Path& file)
    : file_(file), left_(read_markdown(file).blocks), folder_(scratch_dir() / "my project") {
  fs::create_directories(folder_);
}

std::string Page::take(const std::string& part) {
  const auto found =
      std::ranges::find_if(left_, [&](const Block& block) { return contains(block.text, part); });
  if (found == left_.end()) throw std::runtime_error(file_.string() + " has no block with " + part);
  std::string text = found->text;
  left_.erase(found);
  return text;
}

void Page::cannot_run(const std::string& part, const std::string& reason) {
  std::printf("Not run, since %s:\n%s\n", reason.c_str(), take(part).c_str());
}

void Page::runs_in(const Path& test, const std::string& part) {
  const std::string block = take(part);
  const std::string source = read_file(source_path(test));
  EXPECT_TRUE(contains(source, file_.filename().string()) && contains(source, '"' + part + '"'))
      << test << " does not read this block:\n"
      << block;
}

void Page::run_the_rest() {
  for (const Block& block : left_) {
    const testing::ScopedTrace place(file_.c_str(), block.line, block.text);
    if (!runs_by_itself(block.text)) {
      ADD_FAILURE() << "Nothing runs this block. In tests/manual, have TEST_F(Manual, "
                    << test_name(file_) << ") take() it, or say why it cannot_run().";
      continue;
    }
    if (!fs::exists(folder_ / "firmware.elf")) use(controller_run());
    const ProcessResult result = try_shell(block.text);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    EXPECT_FALSE(contains(result.err, "warning:")) << result.err;
  }
}

ProcessResult Page::try_shell(const std::string& script) const {
  return run(
      {"bash", "-euo", "pipefail", "-c", script},
      {.directory = folder_,
       .environment = {"PATH=" + tickprof_path().parent_path().string() + ':' + std::getenv("PATH"),
                       "CMAKE_GENERATOR=Ninja", "MAKEFLAGS", "GIT_CONFIG_GLOBAL=/dev/null"},
       .timeout_seconds = 500});
}

std::string Page::shell(const std::string& script) const {
  const ProcessResult result = try_shell(script);
  if (result.status != 0) throw std::runtime_error(script + "\n" + result.out + result.err);
  return result.out;
}

std::string Page::expect_transcript(const std::string& block, int status, Figures figures) const {
  const size_t end = block.find('\n');
  const ProcessResult result = try_shell(block.substr(2, end - 2) + " 2>&1");
  EXPECT_EQ(result.status, status) << result.out;
  expect_looks_like(block.substr(end + 1), result.out, figures);
  return result.out;
}

void Page::gdb(const std::string& block, const Firmware& firmware,
               const std::string& function) const {
  const Strings qemu = qemu_command(firmware, {.arguments = {"-S", "-gdb", "stdio"}});
  // No `detach`, which fails if the firmware ends before GDB has acknowledged it.
  write("commands", "target remote | exec timeout 60 " + quoted(qemu) + "\nbreak " + function +
                        "\ncontinue\n" + with(block, "(gdb) ", ""));
  shell("gdb-multiarch -nx -batch -x commands " + quoted({firmware.elf}));
}

void Page::write(const Path& name, std::string_view content) const {
  write_file(folder_ / name, content);
}

void Page::use(const FirmwareRun& run, const std::string& name) const {
  write(name + ".elf", read_file(run.elf));
  write("profile.tplog", read_file(run.log));
}

Report Page::profile() const {
  return report({folder_ / "firmware.elf", folder_ / "profile.tplog"});
}

const FirmwareRun& controller_run() {
  static const FirmwareRun kRun = build_and_run(
      {.sources = {"tests/manual/firmware/controller.c"}, .counter = Counter::kTimer});
  return kRun;
}

Manual::Manual() : Page(page_of_this_test()) {}

void Manual::TearDown() {
  // After a failure, the blocks that the test did not reach would only add noise.
  if (!HasFailure() && !IsSkipped()) run_the_rest();
}

}  // namespace tickprof::test
