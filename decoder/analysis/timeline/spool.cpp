#include "analysis/timeline/spool.h"

#include <span>
#include <utility>

namespace tickprof {

void Spool::store(Sequence& sequence) {
  if (sequence.chunks++ == 0) {
    sequence.first = sequence.last = std::exchange(size_, size_ + kChunkBytes);
  }
  const std::uint64_t next = std::exchange(size_, size_ + kChunkBytes);
  sequence.tail.push_back({.value = next});
  file_.write(std::exchange(sequence.last, next), std::as_bytes(std::span(sequence.tail)));
  sequence.tail.clear();
}

bool Spool::Reader::refill() {
  if (chunks_read_ > sequence_->chunks) {
    return false;
  }
  if (chunks_read_++ == sequence_->chunks) {
    marks_ = sequence_->tail;
  } else {
    marks_.resize(kChunkMarks);
    spool_->file_.read(next_, std::as_writable_bytes(std::span(marks_)));
    next_ = marks_.back().value;
    marks_.pop_back();
  }
  at_ = 0;
  return !marks_.empty();
}

}  // namespace tickprof
