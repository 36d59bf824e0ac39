#pragma once

#include <string_view>

#include "host/recording.h"
#include "snapshot/record/text_redactor.h"

namespace ibdetect {

/// The host name of every redacted snapshot, which also marks its addresses as stand-ins.
inline constexpr std::string_view redacted_host = "redacted-host";

/// Passes every setting, question and answer through `redactor`. An entry of a kind that this
/// function does not know keeps only public words, small numbers and versions.
Recording replace_private(const Recording& recording, TextRedactor& redactor);

}  // namespace ibdetect
