#pragma once

#include <string>

#include "base/bytes.h"

namespace tickprof::symbols {

/// LLVM's encoder, which only this module may call.
std::string base64(Bytes bytes);

}  // namespace tickprof::symbols
