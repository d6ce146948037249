#include "input/emulator.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "format/log.h"
#include "input/file_source.h"
#include "input/kept_log.h"
#include "platform/files.h"

namespace tickprof {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using symbols::Architecture;

constexpr std::string_view kUart = "UART output";

std::string program_for(const symbols::Image& image) {
  switch (image.architecture()) {
    case Architecture::kArmM:
    case Architecture::kArm:
      return "qemu-system-arm";
    case Architecture::kAArch64:
      return "qemu-system-aarch64";
    case Architecture::kRiscV32:
      return "qemu-system-riscv32";
    case Architecture::kRiscV64:
      return "qemu-system-riscv64";
    default:
      throw Error(fmt::format(
          "{} is neither for Arm nor for RISC-V\nName its emulator with --qemu.", image.path()));
  }
}

/// The examples' boards that are named after their core, and QEMU's own machines.
Arguments machine_arguments(const std::string& machine, Architecture architecture) {
  static const std::map<std::string, Arguments> kBoards{
      {"cortex-a7", {"-M", "virt", "-cpu", "cortex-a7"}},
      {"cortex-a53", {"-M", "virt", "-cpu", "cortex-a53"}},
      {"cortex-r5",
       {"-M", "versatilepb", "-cpu", "cortex-r5", "-audiodev", "none,id=a", "-global",
        "pl041.audiodev=a"}},
      {"riscv32", {"-M", "virt"}}};
  const auto board = kBoards.find(machine);
  Arguments arguments = board != kBoards.end() ? board->second : Arguments{"-M", machine};
  if (architecture == Architecture::kRiscV32 || architecture == Architecture::kRiscV64) {
    arguments.insert(arguments.end(), {"-bios", "none"});
  }
  return arguments;
}

int plugin_api(const std::string& qemu_version) {
  std::pair<int, int> release;
  if (std::sscanf(qemu_version.c_str(), "%*[^0-9]%d.%d", &release.first, &release.second) != 2) {
    throw Error(fmt::format("cannot tell QEMU's version from \"{}\"", qemu_version));
  }
  if (release < std::pair(9, 0)) return 1;
  return release < std::pair(11, 1) ? 2 : 7;
}

/// In QEMU's options a comma is written twice.
std::string escape(std::string_view value) {
  std::string escaped;
  for (const char each : value) escaped.append(each == ',' ? 2 : 1, each);
  return escaped;
}

fs::path installed_file(const std::string& name) {
  fs::path file = own_path().parent_path().parent_path() / "lib/tickprof" / name;
  if (std::error_code ignored; !fs::exists(file, ignored)) {
    throw Error(fmt::format(
        "{} is missing\nIt is installed with the command: install tickprof again.", file.string()));
  }
  return file;
}

}  // namespace

bool EmulatorOptions::is_for_renode() const { return text::lower(machine).ends_with(".repl"); }

Emulator::Emulator(const symbols::Image& image, EmulatorOptions options)
    : image_(image), options_(std::move(options)) {
  if (options_.program.empty()) {
    options_.program = options_.is_for_renode() ? "renode" : program_for(image);
  } else if (fs::path(options_.program).has_parent_path()) {
    options_.program = fs::absolute(options_.program).string();
  }
  catch_stop_requests();
  folder_ = make_temp_folder();
  fs::create_directory(work());
}

std::string Emulator::plugin_argument() const {
  if (kIsWindows) {
    throw Error(
        "tracing needs a plugin for QEMU, and there is none for Windows\n"
        "Link the runtime and leave --trace out, or run tickprof in WSL.");
  }
  execute({"--version"});
  const fs::path plugin = installed_file(
      fmt::format("qemu-trace-api{}.so", plugin_api(read_text(console().string(), 1))));
  return fmt::format("file={},out={}", escape(plugin.string()), trace().filename().string());
}

std::optional<int> Emulator::run(bool traces) const {
  return options_.is_for_renode() ? run_renode() : run_qemu(traces);
}

std::optional<int> Emulator::run_qemu(bool traces) const {
  Arguments arguments = machine_arguments(options_.machine, image_.architecture());
  if (!options_.cpu.empty()) {
    arguments.insert(arguments.end(), {"-cpu", options_.cpu});
  }
  arguments.insert(arguments.end(),
                   {"-display", "none", "-monitor", "none", "-nic", "none", "-serial",
                    fmt::format("file:{}", kUart), "-semihosting-config", "enable=on,target=native",
                    "-icount", fmt::format("shift={},sleep=off,align=off", options_.icount_shift),
                    "-kernel", fs::absolute(image_.path()).string()});
  if (traces) {
    arguments.insert(arguments.end(), {"-plugin", plugin_argument()});
  }
  arguments.insert(arguments.end(), options_.arguments.begin(), options_.arguments.end());
  const std::optional<KeptLog> kept = traces ? std::nullopt : find_kept_log(image_);
  if (!kept) return execute(arguments);

  // QEMU calls here. If it listened, any user of this computer could take the firmware over.
  int port = 0;
  std::unique_ptr<Connection> stub = listen_on_free_port(port);
  arguments.insert(
      arguments.end(),
      {"-S", "-chardev", fmt::format("socket,id=tickprof,host=127.0.0.1,port={},nodelay=on", port),
       "-gdb", "chardev:tickprof"});
  Ending ending = Ending::kTargetGone;
  const std::optional<int> status = execute(arguments, [&](const auto& has_ended) {
    while (stub->awaits_client() && !has_ended()) stub->receive(std::chrono::milliseconds(50));
    ending = follow(*kept, std::move(stub), options_.seconds, kept_log());
    return ending != Ending::kTargetGone;
  });
  if (ending == Ending::kTargetGone) return status;
  return ending == Ending::kLogComplete ? std::optional(0) : std::nullopt;
}

/// decoder/renode/run_firmware.py does the work, and has the same exit statuses.
std::optional<int> Emulator::run_renode() const {
  enum Status { kLogComplete = 10, kRefused, kTimeUp };
  constexpr double kSecondsToStart = 120;
  const std::optional<KeptLog> kept = find_kept_log(image_);
  const symbols::Range vectors = image_.vector_table();
  const std::map<std::string, std::string> job = {
      {"platform", options_.machine},
      {"folder", fs::current_path().string()},
      {"firmware", fs::absolute(image_.path()).string()},
      {"vectors", vectors.size != 0 ? std::to_string(vectors.address) : ""},
      {"uart", (*folder_ / kUart).string()},
      {"seconds", fmt::format("{}", options_.seconds)},
      {"buffer",
       kept ? fmt::format("{} {} {}", kept->buffer.address, kept->buffer.size, format::kBufferMagic)
            : ""},
      {"ends", kept ? fmt::format("{}", fmt::join(kept->ends, " ")) : ""}};
  std::ofstream file(work() / "job", std::ios::binary);
  for (const auto& [key, value] : job) file << key << '\0' << value << '\0';
  file.close();
  for (const char* script : {"run_firmware.py", "platform_text.py"}) {
    fs::copy_file(installed_file(script), work() / script);
  }

  // Without --console, Renode offers its Monitor to the whole network.
  const std::optional<int> status = run_program(
      {options_.program, "--disable-gui", "--console", "--plain", "run_firmware.py"}, work(),
      work() / "output", options_.seconds != 0 ? options_.seconds + kSecondsToStart : 0,
      "Install Renode, or name the program with --renode.");
  const std::vector<std::string> lines = first_lines(work() / "output");
  std::ofstream errors(console());
  for (const std::string& line : lines) {
    if (line.find("[ERROR]") != line.npos) errors << line << '\n';
  }
  if (!status || status == kTimeUp) return std::nullopt;
  if (status == kLogComplete) return 0;
  if (status == kRefused) throw Error(read_text((work() / "refusal").string(), 1));
  throw Error(
      fmt::format("Renode ended with status {} before the run was over\n{}\n"
                  "tickprof is made for Renode 1.16.",
                  *status, fmt::join(lines, "\n")));
}

std::vector<fs::path> Emulator::printed() const {
  std::vector<fs::path> files = outputs();
  std::erase_if(files,
                [](const fs::path& it) { return !it.filename().string().starts_with(kUart); });
  files.insert(files.begin(), console());
  return files;
}

std::vector<fs::path> Emulator::outputs() const {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(*folder_)) {
    if (entry.is_regular_file()) {
      files.push_back(entry.path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<std::string> Emulator::first_lines(const fs::path& file) {
  constexpr std::size_t kMaxBytes = 16 << 10;
  std::string text(kMaxBytes, '\0');
  text.resize(static_cast<std::size_t>(std::ifstream(file).readsome(text.data(), kMaxBytes)));
  std::erase(text, '\r');
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    // Its network was denied, and it was halted and ended, from here.
    if (!line.ends_with(" has no peer") && !line.ends_with(" and no active timers") &&
        line.find("terminating on signal") == line.npos) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::optional<int> Emulator::execute(Arguments arguments, const Attendant& attend) const {
  arguments.insert(arguments.begin(), options_.program);
  return run_program(std::move(arguments), *folder_, console(), options_.seconds,
                     "Install QEMU, or name the program with --qemu.", attend);
}

}  // namespace tickprof
