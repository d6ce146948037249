#pragma once

#include "flags/plugin_flags.h"
#include "support/firmware.h"

namespace tickprof::test {

inline FirmwareSpec scripted_firmware(const Path& source, const Strings& definitions = {}) {
  return {.sources = {"tests/account/firmware" / source},
          .counter = Counter::kScripted,
          .definitions = definitions};
}

inline FirmwareSpec after_inlining(const FirmwareSpec& spec, Strings arguments = {}) {
  arguments.emplace_back("after-inlining");
  return with_plugin(spec, arguments);
}

}  // namespace tickprof::test
