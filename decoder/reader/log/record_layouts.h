#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "events/event.h"
#include "format/log.h"

namespace tickprof {

/// How a record's payload becomes an event.
struct RecordLayout {
  format::RecordKind record;
  EventKind event;
  std::uint8_t words;       ///< The least that the payload has.
  bool subject_is_address;  ///< In the firmware's image.
  bool has_context;
};

/// Null for a kind that becomes no event of its own.
const RecordLayout* layout_of(format::RecordKind kind);

/// Its Event::value. The payload must have RecordLayout::words.
std::uint64_t value_of(format::RecordKind kind, Words payload);

}  // namespace tickprof
