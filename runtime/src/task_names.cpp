// Creating, naming and deleting tasks and kernel objects.

#define TICKPROF_TASK_DECLARATIONS_ONLY

#include <tickprof/detail/extension.h>
#include <tickprof/detail/recorder.h>
#include <tickprof/detail/tasks.h>
#include <tickprof/task.h>

using namespace tickprof;
using namespace tickprof::detail;

TaskState tickprof::detail::tickprof_task_state[TICKPROF_CORES];

namespace {

constexpr uint32_t kNameWords = TICKPROF_TASK_NAME_BYTES / 4;
constexpr uint32_t kNameRecord = format::record_word(format::kTaskName, 1 + kNameWords);
constexpr uint32_t kInfoRecord = format::record_word(format::kTaskInfo, 3);
constexpr uint32_t kAnnexWordsPerSlot = 2 + kNameWords + 4;

/// Names get a quarter of the buffer at most, and none of one that is smaller than this.
constexpr uint32_t kMinBufferWords = 128;

struct Slot {
  uint32_t words[1 + kNameWords];  ///< The payload of its kTaskName. A free slot starts with 0.
  uint16_t priority;
  uint8_t flags;
  bool is_task : 1;
  bool deleted : 1;  ///< The log may still speak of it, so it goes only when room is needed.
};

Slot slots[TICKPROF_TASK_NAMES];

/// Interrupts must be masked.
TICKPROF_NO_INSTRUMENT void publish(uint32_t index) {
  TaskState& tasks = task_state();
  const Slot& slot = slots[index];
  if (tasks.annex == nullptr || index >= tasks.annex_slots || slot.words[0] == 0) {
    return;
  }
  // The annex's checksum is already made.
  if (state().sending == format::kAnnexFrame) {
    tasks.annex_is_stale = true;
    return;
  }
  // Volatile, or the loop could become a call of the firmware's memcpy.
  volatile uint32_t* out = tasks.annex + size_t{index} * kAnnexWordsPerSlot;
  *out++ = kNameRecord;
  for (const uint32_t word : slot.words) {
    *out++ = word;
  }
  out[0] = slot.is_task ? kInfoRecord : 0;
  out[1] = slot.is_task ? slot.words[0] : 0;
  out[2] = slot.priority;
  out[3] = slot.flags;
}

TICKPROF_NO_INSTRUMENT uint32_t notify(Notice notice, uint32_t* area) {
  TaskState& tasks = task_state();
  if (notice == Notice::kPlanning) {
    const uint32_t buffer_words = *area;
    const uint32_t room =
        buffer_words < kMinBufferWords ? 0 : buffer_words / 4 / kAnnexWordsPerSlot;
    tasks.planned_slots = room < TICKPROF_TASK_NAMES ? room : TICKPROF_TASK_NAMES;
    return tasks.planned_slots * kAnnexWordsPerSlot;
  }
  if (notice == Notice::kStarted) {
    position(state()).task = tasks.running;
    tasks.annex = area;
    tasks.annex_slots = tasks.planned_slots;
    refresh_annex();
  } else if (notice > Notice::kPlanning) {
    if (tasks.annex_is_stale) {
      refresh_annex();
    }
    tasks.annex = nullptr;
  }
  return tasks.annex_slots * kAnnexWordsPerSlot;
}

Extension extension = {notify, nullptr, false};

/// The slot of `id`, else a free one, else one that was deleted, else null.
TICKPROF_NO_INSTRUMENT Slot* find_slot(uint32_t id) {
  Slot* spare = nullptr;
  for (Slot& slot : slots) {
    // Slots fill from the front and are never freed.
    if (slot.words[0] == id || slot.words[0] == 0) {
      return &slot;
    }
    if (slot.deleted && spare == nullptr) {
      spare = &slot;
    }
  }
  return spare;
}

/// Logs the name and keeps it. `info` is the payload of a kTaskInfo, or null if only the name is
/// new.
TICKPROF_NO_INSTRUMENT void describe(uint32_t id, const char* name, const uint32_t* info) {
  uint32_t words[1 + kNameWords];
  words[0] = id;
  for (uint32_t i = 0; i < TICKPROF_TASK_NAME_BYTES; ++i) {
    const uint32_t byte = name != nullptr && *name != '\0' ? static_cast<uint8_t>(*name++) : 0;
    words[1 + i / 4] = (i % 4 == 0 ? 0 : words[1 + i / 4]) | byte << (i % 4 * 8);
  }
  log_record(kNameRecord, words);

  const port::Mask before = port::mask();
  if (Slot* slot = find_slot(id)) {
    if (info != nullptr || slot->deleted) {
      slot->is_task = info != nullptr;
      slot->priority = info != nullptr ? info[1] : 0;
      slot->flags = info != nullptr ? info[2] : 0;
      slot->deleted = false;
    }
    for (uint32_t i = 0; i <= kNameWords; ++i) {
      static_cast<volatile uint32_t&>(slot->words[i]) = words[i];
    }
    publish(static_cast<uint32_t>(slot - slots));
  }
  port::unmask(before);
}

}  // namespace

TICKPROF_NO_INSTRUMENT void tickprof::detail::refresh_annex() {
  task_state().annex_is_stale = false;
  for (uint32_t i = 0; i < TICKPROF_TASK_NAMES; ++i) {
    const port::Mask before = port::mask();
    publish(i);
    port::unmask(before);
  }
}

TICKPROF_NO_INSTRUMENT void tickprof_follow_tasks(void) { extend(extension); }

TICKPROF_NO_INSTRUMENT void tickprof_task_create(const void* task, const char* name,
                                                 uint32_t priority, uint32_t flags) {
  const uint32_t payload[] = {port::link_address(task), priority, flags};
  log_record(format::record_word(format::kTaskCreate, 2), payload);
  describe(payload[0], name, payload);
  log_record(kInfoRecord, payload);
}

TICKPROF_NO_INSTRUMENT void tickprof_task_name(const void* task, const char* name) {
  describe(port::link_address(task), name, nullptr);
}

TICKPROF_NO_INSTRUMENT void tickprof_object_name(const void* object, const char* name) {
  tickprof_task_name(object, name);
}

TICKPROF_NO_INSTRUMENT void tickprof_object_delete(const void* object) {
  const uint32_t id = port::link_address(object);
  const port::Mask before = port::mask();
  if (Slot* slot = find_slot(id); slot != nullptr && slot->words[0] == id) {
    slot->deleted = true;
  }
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT void tickprof_task_delete(const void* task) {
  log_record(format::kTaskDelete, port::link_address(task));
  notify_of_lost_exits(Notice::kTaskDeleted, port::link_address(task));
  tickprof_object_delete(task);
}
