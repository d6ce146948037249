#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/descriptor.h"
#include "symbols/image.h"

namespace tickprof {

/// A live source of bytes.
class Link {
 public:
  virtual ~Link() = default;

  /// What arrives within `timeout`, perhaps nothing. It is valid until the next call.
  virtual Bytes receive(std::chrono::milliseconds timeout) = 0;

  bool has_ended() const { return !ending_.empty(); }
  /// Why no more will come, for people.
  const std::string& ending() const { return ending_; }

 protected:
  void end(std::string reason) { ending_ = std::move(reason); }

 private:
  std::string ending_;
};

/// Any link that is read with read(2).
class StreamLink : public Link {
 public:
  /// `closed` is the ending when the other side goes away.
  StreamLink(Descriptor stream, std::string closed)
      : stream_(std::move(stream)), closed_(std::move(closed)) {}

  Bytes receive(std::chrono::milliseconds timeout) override;

 protected:
  Descriptor& stream() { return stream_; }

 private:
  Descriptor stream_;
  std::string closed_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(1U << 16);
};

struct LinkOptions {
  /// A serial port's path, `tcp:ADDRESS`, `listen:ADDRESS`, `gdb:ADDRESS`, `-`, a pipe or a file.
  std::string source;
  int baud = 115200;
  const symbols::Image* image = nullptr;  ///< Needed for `gdb:`.
};

/// Throws Error if the source cannot be opened.
std::unique_ptr<Link> open_link(const LinkOptions& options);

}  // namespace tickprof
