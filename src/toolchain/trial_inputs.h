#pragma once

#include <optional>
#include <set>
#include <string>

#include "host/host.h"

// The files and folders on which a trial's result rests: those that the tools read, and those that
// could come before them. Naming too many costs only time, so doubtful words are taken for paths.
namespace ibdetect {

/// The variables that the tools behind a driver read, and that a dry run therefore may not show.
inline constexpr const char* tool_search_variables =
    "PATH,CPATH,C_INCLUDE_PATH,CPLUS_INCLUDE_PATH,LD_LIBRARY_PATH,LD_RUN_PATH,LD_PRELOAD,"
    "LDEMULATION,GNUTARGET";
inline constexpr std::string_view end_of_search_list = "End of search list.\n";

/// What is known of a trial before it runs.
struct Plan {
  Strings command = {};
  std::string steps = {};         ///< as the driver printed them
  std::string search_paths = {};  ///< values of the search variables, a line each
};

std::string search_paths_of(Host& host);

/// `run` had Trial::tracing among its arguments. Empty if some input may be missing.
std::optional<std::set<std::string>> inputs_of(Host& host, const Plan& plan, const Process& run);

}  // namespace ibdetect
