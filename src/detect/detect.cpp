#include "ibdetect/detect.h"

#include "detect/examine.h"

namespace ibdetect {

Report detect(const Options& options) {
  Settings settings;
  static_cast<Options&>(settings) = options;
  return examine(settings).report;
}

}  // namespace ibdetect
