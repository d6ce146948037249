#include "support/log_writer.h"

#include <array>

namespace tickprof::test {
namespace {

constexpr uint32_t kMagic = 0xF55054B7;
constexpr uint32_t kWhere = 0x4000;
constexpr size_t kMaxBlockBody = 253;
enum Frame : uint32_t { kSession = 1, kBlock = 2, kEnd = 3 };

LogWords session() { return {0, 1, 0, 0, 0, 0}; }

}  // namespace

std::string log_frame(uint32_t kind, const LogWords& body, uint32_t version) {
  LogWords words{kMagic, version << 24 | kind << 16 | static_cast<uint32_t>(body.size() + 3)};
  words.insert(words.end(), body.begin(), body.end());
  uint32_t sum = kMagic;
  for (size_t i = 1; i < words.size(); ++i) {
    sum = (sum ^ words[i]) * 0x9E3779B1;
    sum ^= sum >> 15;
  }
  words.push_back(sum);
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

LogWriter::LogWriter() : bytes_(log_frame(kSession, session())) { next_block(); }

void LogWriter::enter(uint32_t address, uint32_t ticks) {
  add(std::array{(address | 1) << 12 | ticks}, 1);
}

void LogWriter::leave(uint32_t address, uint32_t ticks) {
  add(std::array{(address | 1) << 13 | ticks}, 1);
}

void LogWriter::record(uint32_t kind, LogWords payload, uint32_t ticks) {
  const auto length = static_cast<uint32_t>(payload.size());
  payload.insert(payload.begin(), length << 24 | kind << 16 | 0xC000 | ticks);
  add(payload, kind >= 0x80 ? 1 : 0);
}

void LogWriter::set_exception(uint32_t number) {
  exception_ = number;
  block_.size() < kMaxBlockBody ? block_.push_back(kWhere | number) : next_block();
}

void LogWriter::add(std::span<const uint32_t> words, uint32_t events) {
  if (block_.size() + words.size() > kMaxBlockBody) next_block();
  block_.insert(block_.end(), words.begin(), words.end());
  time_ += words[0] & 0xFFF;
  events_ += events;
}

void LogWriter::next_block() {
  if (!block_.empty()) {
    bytes_ += log_frame(kBlock, block_);
    ++sequence_;
  }
  block_ = position();
  block_.push_back(kWhere | exception_);
}

LogWords LogWriter::position() const {
  return {sequence_,
          static_cast<uint32_t>(time_),
          static_cast<uint32_t>(time_ >> 32),
          events_,
          0,
          1000000,
          0,
          0};
}

std::string LogWriter::finish() {
  next_block();
  LogWords end = session();
  end.push_back(0);
  for (const uint32_t word : position()) end.push_back(word);
  return bytes_ + log_frame(kEnd, end);
}

}  // namespace tickprof::test
