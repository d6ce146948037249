#include "input/emulator.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include <fmt/core.h>

#include "base/error.h"
#include "input/file_source.h"
#include "input/stop_request.h"

namespace tickprof {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using symbols::Architecture;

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

/// Its wait status; nothing if it is still there after `seconds`, or the user's stop is heeded.
std::optional<int> wait_for(pid_t child, double seconds, bool heeds_user) {
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    if (int status = 0; waitpid(child, &status, WNOHANG) == child) {
      return status;
    }
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if ((heeds_user && stop_requested()) || (seconds != 0 && waited.count() >= seconds)) {
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

Emulator::Emulator(const symbols::Image& image, EmulatorOptions options)
    : image_(image), options_(std::move(options)) {
  if (options_.program.empty()) {
    options_.program = program_for(image);
  } else if (options_.program.find('/') != std::string::npos) {
    options_.program = fs::absolute(options_.program);
  }
  catch_stop_requests();
  std::string pattern = fs::temp_directory_path() / "tickprof-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error(fmt::format("cannot make the folder {}: {}", pattern, std::strerror(errno)));
  }
  folder_ = fs::absolute(pattern);
}

Emulator::~Emulator() {
  std::error_code nothing_to_be_done;
  fs::remove_all(folder_, nothing_to_be_done);
}

std::string Emulator::plugin_argument() const {
  execute({"--version"});
  std::error_code ignored;
  const fs::path plugin =
      fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
      fmt::format("lib/tickprof/qemu-trace-api{}.so", plugin_api(read_text(console(), 1)));
  if (!fs::exists(plugin, ignored)) {
    throw Error(fmt::format(
        "the QEMU plugin {} is missing\nIt is installed with the command: install tickprof again.",
        plugin.string()));
  }
  return fmt::format("file={},out={}", escape(plugin.string()), trace().filename().string());
}

std::optional<int> Emulator::run(bool traces) const {
  Arguments arguments = machine_arguments(options_.machine, image_.architecture());
  if (!options_.cpu.empty()) {
    arguments.insert(arguments.end(), {"-cpu", options_.cpu});
  }
  arguments.insert(
      arguments.end(),
      {"-display", "none", "-monitor", "none", "-nic", "none", "-serial",
       "file:" + uart().filename().string(), "-semihosting-config", "enable=on,target=native",
       "-icount", fmt::format("shift={},sleep=off,align=off", options_.icount_shift), "-kernel",
       fs::absolute(image_.path())});
  if (traces) {
    arguments.insert(arguments.end(), {"-plugin", plugin_argument()});
  }
  arguments.insert(arguments.end(), options_.arguments.begin(), options_.arguments.end());
  return execute(arguments);
}

std::vector<fs::path> Emulator::outputs() const {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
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
    // Its network was denied, and it was ended, from here.
    if (!line.ends_with(" has no peer") && line.find("terminating on signal") == line.npos) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::optional<int> Emulator::execute(Arguments arguments) const {
  arguments.insert(arguments.begin(), options_.program);
  std::vector<char*> vector;
  for (std::string& argument : arguments) {
    vector.push_back(argument.data());
  }
  vector.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder_.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, console().c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, vector[0], &actions, nullptr, vector.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Error(fmt::format("cannot start {}: {}\nInstall QEMU, or name the program with --qemu.",
                            options_.program, std::strerror(error)));
  }

  const std::optional<int> status = wait_for(child, options_.seconds, true);
  if (!status) {
    // Asked first, so that a plugin can finish its file.
    constexpr double kSecondsToQuit = 5;
    kill(child, SIGTERM);
    if (!wait_for(child, kSecondsToQuit, false)) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
    }
  }
  if (!status || stop_requested()) {
    return std::nullopt;
  }
  return WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
}

}  // namespace tickprof
