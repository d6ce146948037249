#include "symbols/base64.h"

#include <llvm/Support/Base64.h>

namespace tickprof::symbols {

std::string base64(Bytes bytes) { return llvm::encodeBase64(bytes); }

}  // namespace tickprof::symbols
