#pragma once

#include "base/bytes.h"

namespace tickprof {

/// Takes one input in pieces cut anywhere. It delivers events to an EventSink, or bytes to another
/// Reader. Unusable input throws Error.
class Reader {
 public:
  virtual ~Reader() = default;

  /// No bytes means that a live source pauses: deliver what is held back.
  virtual void feed(Bytes bytes) = 0;

  /// The input has ended. It does not finish the EventSink, since another input may follow.
  virtual void finish() = 0;
};

}  // namespace tickprof
