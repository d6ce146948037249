// Samples, and running the board's timer while a recording does.

#include <tickprof/detail/extension.h>
#include <tickprof/detail/fast_record.h>
#include <tickprof/detail/samples.h>
#include <tickprof/sampling.h>

using namespace tickprof;
using namespace tickprof::detail;

// Weak, so that firmware that never samples links without them even if no section is dropped.
extern "C" {
__attribute__((weak)) void OEMProfileTimerEnable(uint32_t interval_us);
__attribute__((weak)) void OEMProfileTimerDisable(void);
}

namespace {

struct Sampler {
  uint32_t interval_us;  ///< 0 while disabled.
  volatile bool running;
};

Sampler samplers[TICKPROF_CORES];

TICKPROF_INLINE Sampler& sampler() { return samplers[TICKPROF_CORES > 1 ? port::core() : 0]; }

TICKPROF_NO_INSTRUMENT void set_timer(uint32_t interval_us) {
  Sampler& own = sampler();
  if (own.running) {
    own.running = false;
    if (OEMProfileTimerDisable != nullptr) {
      OEMProfileTimerDisable();
    }
    log_record(format::kSampling, 0);
  }
  if (interval_us != 0) {
    log_record(format::kSampling, interval_us);
    own.running = true;
    if (OEMProfileTimerEnable != nullptr) {
      OEMProfileTimerEnable(interval_us);
    }
  }
}

TICKPROF_NO_INSTRUMENT uint32_t notify(Notice notice, uint32_t* /*annex*/) {
  if (notice == Notice::kStarted || notice == Notice::kStopping) {
    set_timer(notice == Notice::kStarted ? sampler().interval_us : 0);
  }
  return 0;
}

Extension extension = {notify, nullptr, true};

}  // namespace

TICKPROF_NO_INSTRUMENT void tickprof::detail::log_sample(uint32_t pc, uint32_t exception) {
  fast_record<Placed::kNo>(kSampleRecord, pc, uint32_t{0}, exception);
}

#if !TICKPROF_PORT_HAS_SAMPLES
TICKPROF_NO_INSTRUMENT void tickprof_sample(uintptr_t pc, uint32_t context) {
  log_sample(port::link_address(reinterpret_cast<const void*>(pc)), context & kExceptionMask);
}
#endif

TICKPROF_NO_INSTRUMENT void ProfilerHit(uintptr_t pc) {
  log_sample(port::link_address(reinterpret_cast<const void*>(pc)),
             format::kUnsaidContext | port::context());
}

TICKPROF_NO_INSTRUMENT void tickprof_sampling_enable(uint32_t interval_us) {
  extend(extension);
  sampler().interval_us = interval_us;
  if (tickprof_is_recording()) {
    set_timer(interval_us);
  }
}

TICKPROF_NO_INSTRUMENT void tickprof_sampling_disable(void) { tickprof_sampling_enable(0); }

TICKPROF_NO_INSTRUMENT bool tickprof_is_sampling(void) { return sampler().running; }
