/// Logs written from docs/log-format.md, with nothing of the runtime or the decoder.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tickprof::test {

using LogWords = std::vector<uint32_t>;

/// The bytes of one frame of core 0, with its head and checksum.
std::string log_frame(uint32_t kind, const LogWords& body, uint32_t version = 1);

/// One whole run at a million ticks a second, with free probes, of a firmware that is not
/// identified. Each event comes `ticks` after the one before, which must be less than 4096.
class LogWriter {
 public:
  LogWriter();

  /// `address` lies in the first 512 KiB.
  void enter(uint32_t address, uint32_t ticks = 1);
  void leave(uint32_t address, uint32_t ticks = 1);
  void record(uint32_t kind, LogWords payload, uint32_t ticks = 1);
  /// Later events happen in this interrupt, or with 0 in none.
  void set_exception(uint32_t number);

  std::string finish();

 private:
  void add(std::span<const uint32_t> words, uint32_t events);
  void next_block();
  LogWords position() const;

  std::string bytes_;
  LogWords block_;
  uint32_t sequence_ = 0;
  uint64_t time_ = 0;
  uint32_t events_ = 0;
  uint32_t exception_ = 0;
};

}  // namespace tickprof::test
