#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/device/devinfo.h"
#include "checks/places.h"
#include "checks/survey.h"

namespace ibdetect {

/// The search for a libibverbs and headers that link. It comes in steps, so that the caller can
/// run the first candidate's link test and its ibv_devinfo side by side.
class VerbsSearch {
 public:
  explicit VerbsSearch(Survey& survey)
      : survey_(survey),
        host_(survey.host),
        settings_(survey.settings),
        compiler_(survey.facts.compiler) {}
  /// Lists the candidates, if they have not been listed for the compiler as it is known now. Until
  /// that has been described, the list is a guess that waits for no process.
  void update();
  /// Starts the question that update() will put to pkg-config once the compiler is described.
  void start_pkg_config();

  struct ToolGuess {
    Tool likeliest;       ///< its path is empty if there is no tool at all
    bool is_sure = true;  ///< false if the link test may lead to another
  };
  /// What tool() will give in the end.
  ToolGuess guess_tool();
  /// The first library that may link, or an empty string.
  [[nodiscard]] std::string first_library() const;
  /// How many libraries may link.
  [[nodiscard]] std::size_t library_count() const;
  /// Starts the first library's link test, if its headers are beside it.
  void start_link();
  /// Links candidates in order until one passes and has every required companion. If none has
  /// them, the first that passes is chosen.
  BuildFacts finish();
  /// Each folder that has verbs.h, in the order of the search, whether or not a library is there.
  std::vector<Candidate> header_candidates();
  /// The given ibv_devinfo, else the chosen prefix's own, else the one on PATH.
  Tool tool(const BuildFacts& facts);

 private:
  std::vector<Candidate> guess_candidates();
  std::vector<Candidate> list_candidates(const std::vector<Place>& places);
  std::vector<Place> library_places();
  bool has_pkg_config();
  Strings pkg_config_dirs(const std::string& variable);
  Command pkg_config_command(const std::string& argument);
  void add_libraries(const Place& place, std::vector<Candidate>& candidates);

  bool has_header(const std::string& include_dir);
  std::string own_header_dir(const Candidate& candidate);
  Strings other_header_dirs(const Candidate& candidate, bool ask_compiler);
  Candidate test_pair(Candidate candidate, const std::string& include_dir, BuildFacts& facts);
  void start_tests(const Candidate& pair);
  void test_library(const Candidate& library, BuildFacts& facts);
  void explain_failure(BuildFacts& facts);
  Tool tool_of(const std::string& library);

  Survey& survey_;
  Host& host_;
  const Settings& settings_;
  const Compiler& compiler_;
  std::optional<std::string> pkg_config_;  ///< empty until it is looked for
  std::string tool_on_path_;
  std::vector<Candidate> candidates_;
  enum class Listing { none, guessed, settled };
  Listing listing_ = Listing::none;
  bool asks_pkg_config_ = false;
  bool complete_ = true;
};

/// The one search that the survey's probes share, with its candidates listed.
VerbsSearch& verbs_search(Survey& survey);
/// The ibv_devinfo for this machine. If the link test decides that, it waits for the test.
Tool devinfo_tool(Survey& survey);

}  // namespace ibdetect
