// How deep stacks have been: each is painted, and searched from its low end for the first word that
// has changed. Readings go to the annex, which outlasts a ring's blocks and a full buffer; those
// that show growth go among the events too.

#define TICKPROF_MEMORY_DECLARATIONS_ONLY

#include <tickprof/memory.h>

#include "../../hal/ports/main_stack.h"
#include "../core/feature.h"
#include "../core/records.h"
#include "../format/stack.h"

#ifndef TICKPROF_STACKS
#define TICKPROF_STACKS 32
#endif
static_assert(TICKPROF_STACKS >= 1 && TICKPROF_STACKS <= 1000, "Set TICKPROF_STACKS to 1 to 1000");

namespace tickprof::detail::stacks {
namespace {

constexpr uint32_t kRecordWords = 1 + sizeof(format::StackRecord) / 4;
constexpr uint32_t kRecord = format::record_word(format::kStack, kRecordWords - 1);
constexpr uint32_t kSliceWords = 32;
constexpr uint32_t kTicksPerSlice = 4;
/// The annex has room for this many more than there are at the start.
constexpr uint32_t kLaterStacks = 16;
/// Readings take one in so many of its words at most.
constexpr uint32_t kPartOfBuffer = 8;
constexpr uint8_t kMainFill = 0xA5;

struct Slot {
  uint32_t owner;  ///< A task or, for a main stack, its core's number + 1. 0 if the slot is free.
  volatile uint32_t* lowest;
  uint32_t size;       ///< In bytes.
  uint32_t left : 31;  ///< In words.
  uint32_t lacks_top : 1;
  uint16_t slice;  ///< Where the search of tickprof_stacks_tick() goes on.
  uint8_t fill;
  uint8_t serial;
};

struct Table {
  Slot slots[TICKPROF_STACKS];
  uint16_t used;  ///< No slot from here on has ever been taken.
  uint16_t turn;
  uint8_t ticks;
  uint8_t serial;
  bool has_dropped;
};

struct Share {
  uint32_t* annex;
  uint16_t slots;  ///< Of the annex, which is ours only while recording and for the last readings.
  uint16_t wanted_slots;
  bool is_ending;  ///< Those are due.
};

Table table;
Share shares[TICKPROF_CORES];

TICKPROF_INLINE uint32_t main_owner() { return 1 + (TICKPROF_CORES > 1 ? port::core() : 0); }

TICKPROF_INLINE uint32_t owner_of(const void* task) {
  return task != nullptr ? port::link_address(task) : main_owner();
}

TICKPROF_NO_INSTRUMENT Slot* find(uint32_t owner) {
  for (Slot* slot = table.slots; slot != table.slots + table.used; ++slot) {
    if (slot->owner == owner) {
      return slot;
    }
  }
  return nullptr;
}

/// A free slot is not, nor is another core's main stack.
TICKPROF_INLINE bool is_ours(const Slot& slot) {
  return slot.owner > TICKPROF_CORES || slot.owner == main_owner();
}

/// Searches the words from `from` to `to`. Returns whether the stack has grown into them.
TICKPROF_NO_INSTRUMENT bool search(Slot& slot, uint32_t from, uint32_t to) {
  const uint32_t paint = slot.fill * 0x01010101U;
  const volatile uint32_t* word = slot.lowest + from;
  const volatile uint32_t* const end = slot.lowest + (to < slot.left ? to : slot.left);
  while (word + 4 <= end && word[0] == paint && word[1] == paint && word[2] == paint &&
         word[3] == paint) {
    word += 4;
  }
  while (word < end && *word == paint) {
    ++word;
  }
  if (word >= end) {
    return false;
  }
  slot.left = static_cast<uint32_t>(word - slot.lowest);
  return true;
}

enum To : uint32_t { kAnnex = 1, kEvents = 2 };

/// Masked. The annex's checksum is made before it is sent, so meanwhile it must not change.
TICKPROF_NO_INSTRUMENT void tell(const Slot& slot, uint32_t to, uint32_t flags = 0) {
  flags |= slot.lacks_top ? format::kStackLacksTop : 0;
  const uint32_t words[] = {slot.owner > TICKPROF_CORES ? slot.owner : 0, slot.size, slot.left * 4U,
                            flags | uint32_t{slot.serial} << format::kStackSerialShift};
  const Share& share = of_this_core(shares);
  const auto index = static_cast<uint32_t>(&slot - table.slots);
  const bool has_annex = is_live(state()) || (flags & format::kStackIsFinal) != 0;
  if ((to & kAnnex) != 0 && has_annex && index < share.slots &&
      state().sending != format::kAnnexFrame) {
    volatile uint32_t* const out = share.annex + size_t{index} * kRecordWords;
    for (uint32_t i = 1; i < kRecordWords; ++i) {
      out[i] = words[i - 1];
    }
    out[0] = kRecord;
    cache::clean_own(out, kRecordWords * 4);  // For a flight recording.
  }
  if ((to & kEvents) != 0) {
    log_record(kRecord, words);
  }
}

/// Masked. Returns whether the search has come to its end.
TICKPROF_NO_INSTRUMENT bool read_slice(Slot& slot, uint32_t slice) {
  const uint32_t from = slice * kSliceWords;
  const bool has_grown = search(slot, from, from + kSliceWords);
  if (has_grown) {
    tell(slot, kAnnex | kEvents);
  }
  return from + kSliceWords >= slot.left;
}

TICKPROF_NO_INSTRUMENT void tell_of_dropped() {
  const uint32_t words[kRecordWords - 1] = {1, 0, 0, 0};
  log_record(kRecord, words);
}

TICKPROF_NO_INSTRUMENT uint32_t size_share(uint32_t buffer_words) {
  const uint32_t room = buffer_words < 128 ? 0 : buffer_words / kPartOfBuffer / kRecordWords;
  const uint32_t wanted = of_this_core(shares).wanted_slots;
  return (room < wanted ? room : wanted) * kRecordWords;
}

/// After the calibration, whose depth is not the firmware's.
TICKPROF_NO_INSTRUMENT void find_main_stack() {
  const port::Region region = port::main_stack_by_linker();
  if (region.size != 0 && main_owner() == 1 && find(1) == nullptr) {
    tickprof_stack_add(nullptr, region.lowest, region.size, region.size, kMainFill);
  }
}

TICKPROF_NO_INSTRUMENT void start_telling(Annex annex) {
  Share& share = of_this_core(shares);
  share.annex = annex.words;
  share.is_ending = false;
  share.slots = static_cast<uint16_t>(annex.size / kRecordWords);
  for (const Slot* slot = table.slots; slot != table.slots + table.used; ++slot) {
    if (is_ours(*slot)) {
      tell(*slot, kAnnex);
    }
  }
}

/// The search takes long, so only a stack for which the annex has no room is read before the end.
TICKPROF_NO_INSTRUMENT void read_those_without_room() {
  Share& share = of_this_core(shares);
  const State& s = state();
  if (admit(0, 0) == nullptr) {
    return;
  }
  share.slots = s.sending != format::kAnnexFrame ? share.slots : 0;
  share.is_ending = true;
  // In a ring they push events out, so they get no more of it than of the annex.
  const uint32_t room = s.buffer->mode == TICKPROF_RING ? s.buffer->blocks * s.buffer->block_words /
                                                              kPartOfBuffer / kRecordWords
                                                        : TICKPROF_STACKS;
  const uint32_t end = share.slots + room;
  for (uint32_t i = share.slots; i < end && i < table.used; ++i) {
    if (Slot& slot = table.slots[i]; is_ours(slot)) {
      search(slot, 0, slot.left);
      tell(slot, kEvents, format::kStackIsFinal);
    }
  }
  if (room != 0 && (table.has_dropped || table.used > end)) {
    tell_of_dropped();
  }
}

/// Interrupts get in between the slices. One may start the next recording, or move the task to
/// another core; the stacks that are left then keep their last readings.
TICKPROF_NO_INSTRUMENT void read_the_others() {
  uint32_t index = 0;
  uint32_t from = 0;
  for (bool goes_on = true; goes_on;) {
    const port::Mask before = port::mask();
    Share& share = of_this_core(shares);
    goes_on = share.is_ending && index < share.slots && index < table.used;
    if (!goes_on) {
      share.is_ending = false;
    } else if (Slot& slot = table.slots[index]; is_ours(slot) && from < slot.left) {
      search(slot, from, from + kSliceWords);
      from += kSliceWords;
    } else {
      if (is_ours(slot)) {
        tell(slot, kAnnex, format::kStackIsFinal);
      }
      ++index;
      from = 0;
    }
    port::unmask(before);
  }
}

Feature feature = {.annex_words = size_share,
                   .calibrate = find_main_stack,
                   .started = start_telling,
                   .stopping = read_those_without_room,
                   .stopped = read_the_others,
                   .role = Feature::kPaintsStack};

}  // namespace

extern "C" TICKPROF_NO_INSTRUMENT void tickprof_detail_follow_stacks(void) {
  const uint32_t wanted = table.used + kLaterStacks;
  of_this_core(shares).wanted_slots = wanted < TICKPROF_STACKS ? wanted : TICKPROF_STACKS;
  attach(feature);
}

extern "C" TICKPROF_NO_INSTRUMENT void tickprof_stack_add(const void* task, void* lowest,
                                                          size_t size, size_t unused,
                                                          uint8_t fill) {
  const bool lacks_top = size == TICKPROF_STACK_SIZE_UNKNOWN;
  size = lacks_top ? unused : size;
  const auto start = reinterpret_cast<uintptr_t>(lowest);
  auto* const words = reinterpret_cast<volatile uint32_t*>((start + 3) & ~uintptr_t{3});
  uintptr_t end = start + (unused < size ? unused : size);
  end = task == nullptr ? port::end_of_unused_main_stack(start, end) : end;
  uint32_t left = 0;
  for (const uint32_t paint = fill * 0x01010101U;
       reinterpret_cast<uintptr_t>(words + left + 1) <= end; ++left) {
    words[left] = paint;
  }

  const port::Mask before = port::mask();
  Slot* slot = find(owner_of(task));
  slot = slot != nullptr ? slot : find(0);
  slot = slot != nullptr || table.used == TICKPROF_STACKS ? slot : &table.slots[table.used++];
  if (slot != nullptr) {
    slot->lowest = words;
    slot->size = static_cast<uint32_t>(size);
    slot->left = left;
    slot->lacks_top = lacks_top;
    slot->slice = 0;
    slot->fill = fill;
    slot->serial = ++table.serial;
    slot->owner = owner_of(task);
    tell(*slot, kAnnex | kEvents);
  } else {
    table.has_dropped = true;
    tell_of_dropped();
  }
  port::unmask(before);
}

extern "C" TICKPROF_NO_INSTRUMENT void tickprof_stack_remove(const void* task) {
  const port::Mask before = port::mask();
  if (Slot* slot = find(owner_of(task))) {
    if (is_live(state())) {
      search(*slot, 0, slot->left);
      tell(*slot, kAnnex | kEvents, format::kStackIsFinal);
    }
    slot->owner = 0;
  }
  port::unmask(before);
}

extern "C" TICKPROF_NO_INSTRUMENT void tickprof_stacks_read(void) {
  for (Slot* slot = table.slots; slot != table.slots + table.used && may_record(); ++slot) {
    bool is_done = false;
    for (uint32_t slice = 0; !is_done; ++slice) {
      const port::Mask before = port::mask();
      is_done = admit(before, 0) == nullptr || !is_ours(*slot) || read_slice(*slot, slice);
      port::unmask(before);
    }
  }
}

extern "C" TICKPROF_NO_INSTRUMENT void tickprof_stacks_tick(void) {
  if (++table.ticks % kTicksPerSlice != 0 || !may_record()) {
    return;
  }
  const port::Mask before = port::mask();
  if (is_live(state())) {
    table.turn = table.turn + 1 < table.used ? table.turn + 1 : 0;
    if (Slot& slot = table.slots[table.turn]; is_ours(slot)) {
      slot.slice = read_slice(slot, slot.slice) ? 0 : slot.slice + 1;
    }
  }
  port::unmask(before);
}

}  // namespace tickprof::detail::stacks
