#include "flags/plugin_flags.h"

#include <algorithm>

#include "support/process.h"

namespace tickprof::test {

Strings plugin_flags(const std::string& compiler, const Strings& arguments) {
  const bool gcc = compiler == "gcc";
  const std::string plugin =
      split(run_ok({source_path("compiler-flags/plugins/build-plugin"), build_path("plugins"),
                    gcc ? "arm-none-eabi-gcc" : compiler})
                .out)[0];
  Strings flags = {"-fplugin=" + plugin};
  if (gcc) {
    flags.emplace_back("-finstrument-functions");
    if (std::count(arguments.begin(), arguments.end(), "after-inlining") == 0) {
      flags.emplace_back("-fno-tree-ter");
    }
  } else {
    append(flags, {"-finstrument-functions-after-inlining", "-fpass-plugin=" + plugin});
  }
  for (const std::string& argument : arguments) {
    append(flags, gcc ? Strings{"-fplugin-arg-tickprof-" + argument}
                      : Strings{"-mllvm", "-tickprof=" + argument});
  }
  return flags;
}

FirmwareSpec with_plugin(FirmwareSpec spec, const Strings& arguments) {
  spec.instrument = false;
  append(spec.flags, plugin_flags(spec.compiler, arguments));
  if (std::ranges::count(arguments, "after-inlining") != 0) {
    spec.definitions.emplace_back("TICKPROF_PROBES=2");
  }
  return spec;
}

}  // namespace tickprof::test
