/// The compiler options for tickprof's plugins, for firmware that is built without CMake.
#pragma once

#include <string>

#include "support/firmware.h"

namespace tickprof::test {

/// For FirmwareSpec::flags, with `instrument` false. `compiler` is "gcc" (for Arm) or "clang";
/// `arguments` are such as "after-inlining" and "min-size=0".
Strings plugin_flags(const std::string& compiler, const Strings& arguments);

/// `spec` with probes from the plugin, which gets `arguments`, as CMake and Make would build it.
FirmwareSpec with_plugin(FirmwareSpec spec, const Strings& arguments);

}  // namespace tickprof::test
