#include "support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

namespace tickprof::test {
namespace {

double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

std::runtime_error failure(const Strings& command, const std::string& what) {
  std::string line;
  for (const std::string& word : command) line += word + " ";
  return std::runtime_error(line + "\n" + what);
}

[[noreturn]] void become(Strings command, ProcessOptions options, const Path& streams) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no emulator behind.
  std::signal(SIGINT, SIG_DFL);      // Shells ignore it in background jobs, and that is inherited.
  dup2(open((streams / "in").c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open((streams / "out").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO);
  dup2(open((streams / "err").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO);
  for (std::string& setting : options.environment) {
    contains(setting, "=") ? putenv(setting.data()) : unsetenv(setting.c_str());
  }
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  if (options.directory.empty() || chdir(options.directory.c_str()) == 0) {
    execvp(words[0], words.data());
  }
  std::perror(words[0]);
  _exit(127);
}

}  // namespace

Process::Process(const Strings& command, const ProcessOptions& options)
    : command_(command),
      streams_(scratch_dir()),
      started_(now_seconds()),
      timeout_seconds_(options.timeout_seconds) {
  write_file(streams_ / "in", options.input);
  write_file(streams_ / "out", "");
  write_file(streams_ / "err", "");
  pid_ = fork();
  if (pid_ < 0) throw failure(command, "cannot fork");
  if (pid_ == 0) become(command, options, streams_);
  setpgid(pid_, pid_);  // Also here, so that the group exists whichever side runs first.
}

Process::~Process() {
  if (pid_ > 0) {
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  std::error_code ignored;
  std::filesystem::remove_all(streams_, ignored);
}

void Process::signal(int number) const {
  if (pid_ > 0) kill(pid_, number);
}

std::string Process::out() const { return read_file(streams_ / "out"); }

std::string Process::err() const { return read_file(streams_ / "err"); }

bool Process::has_ended() {
  if (pid_ == 0) return true;
  int status = 0;
  rusage usage{};
  if (wait4(pid_, &status, WNOHANG, &usage) != pid_) return false;
  pid_ = 0;
  result_ = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
             .out = out(),
             .err = err(),
             .cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime),
             .peak_bytes = static_cast<uint64_t>(usage.ru_maxrss) * 1024};
  return true;
}

void Process::pause() const {
  const double elapsed = now_seconds() - started_;
  if (elapsed > timeout_seconds_) throw failure(command_, "timed out\n" + out() + err());
  usleep(static_cast<useconds_t>(std::clamp(elapsed / 20, 0.002, 0.05) * 1e6));
}

void Process::wait_for(std::string_view text) {
  for (;; pause()) {
    const bool ended = has_ended();
    if (contains(out(), text) || contains(err(), text)) return;
    if (ended) throw failure(command_, "never printed " + std::string(text) + "\n" + out() + err());
  }
}

ProcessResult Process::wait() {
  while (!has_ended()) pause();
  return result_;
}

ProcessResult run(const Strings& command, const ProcessOptions& options) {
  return Process(command, options).wait();
}

ProcessResult run_ok(const Strings& command, const ProcessOptions& options) {
  ProcessResult result = run(command, options);
  if (result.status != 0) {
    throw failure(command,
                  "exit status " + std::to_string(result.status) + "\n" + result.out + result.err);
  }
  return result;
}

}  // namespace tickprof::test
