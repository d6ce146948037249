// The list of extensions, and the annex that they share. Firmware without any links none of this.

#include <tickprof/detail/extension.h>

namespace tickprof::detail {
namespace {

Extension* extensions;

TICKPROF_NO_INSTRUMENT uint32_t notify_each(Notice notice, uint32_t* area) {
  constexpr uint32_t kWordsBeforeRecords = 2;
  constexpr uint32_t kFrameOverheadWords = kWordsBeforeRecords + 1;
  if (notice > Notice::kPlanning) {
    area = annex(state().buffer) + kWordsBeforeRecords;
  }
  if (notice == Notice::kStarted) {
    write_annex_head(state().buffer);
  }
  uint32_t words = 0;
  for (Extension* each = extensions; each != nullptr; each = each->next) {
    words += each->notify(notice, notice < Notice::kStarted ? area : area + words);
  }
  return words != 0 ? words + kFrameOverheadWords : 0;
}

}  // namespace

TICKPROF_NO_INSTRUMENT void notify_of_lost_exits(Notice notice, uint32_t task) {
  const port::Mask before = port::mask();
  if (state().live == kLiveMagic && port::refusal(before) == 0) {
    notify_each(notice, &task);
  }
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT void extend(Extension& extension) {
  const port::Mask before = port::mask();
  Extension** link = &extensions;
  while (*link != nullptr && *link != &extension && !(*link)->is_last) {
    link = &(*link)->next;
  }
  if (*link != &extension) {
    extension.next = *link;
    *link = &extension;
  }
  notify_extensions = notify_each;
  port::unmask(before);
}

}  // namespace tickprof::detail
