#pragma once

#include "model/examination.h"

namespace ibdetect {

/// Examines the machine and, under --peers, meets the other ranks. An interrupt leaves no child or
/// temporary file behind, and prints `last_words`.
Examination examine_node(Settings settings, const char* last_words = "");

int run_env(Settings settings);
/// Returns only if the job did not start.
int run_job(Settings settings);

}  // namespace ibdetect
