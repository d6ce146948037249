#pragma once

#include <string>

#include "base/descriptor.h"

namespace tickprof {

// An address is `HOST:PORT`, or `PORT` alone for this computer. Both throw Error.

Descriptor connect_tcp(const std::string& address);
Descriptor listen_tcp(const std::string& address);

}  // namespace tickprof
