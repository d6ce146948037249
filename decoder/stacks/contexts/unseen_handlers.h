#pragma once

#include "events/recording.h"
#include "symbols/image.h"

namespace tickprof {

/// Marks a log's times if the image has functions in RAM that may be interrupt handlers, and that
/// have no probes because the hooks lie in flash. Whether they ever ran, no log shows.
void doubt_unseen_handlers(const symbols::Image& image, Recording& recording);

}  // namespace tickprof
