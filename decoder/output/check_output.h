#pragma once

#include "check/check.h"

namespace tickprof {

void print_check_text(const symbols::Image& image, const check::Result& result);
void print_check_json(const check::Result& result);

}  // namespace tickprof
