#include "checks/build/build.h"
#include "checks/build/names.h"
#include "checks/build/search.h"

namespace ibdetect {
namespace {

void probe_build(Survey& survey) {
  const auto& facts = survey.facts.edit<BuildFacts>() = verbs_search(survey).finish();
  if (facts.verbs)
    probe_optional_names(survey,
                         {.verbs = facts.candidates.back(), .companions = facts.companions});
}

}  // namespace

constinit const CheckInfo build_check = {
    .passes_when = "a program that makes Gloo's verbs calls compiles and links",
    .role = CheckInfo::Role::always,
    .is_slow = true,
    .cmake_variables = {"CMAKE_SKIP_RPATH"},
    // A test of the network runs on every rank of a launch, and none of them needs a compiler.
    .runs_unasked =
        [](const Settings& settings) {
          return settings.purpose != Purpose::check || settings.peers.empty();
        },
    .validate = check_owners_of_names,
    .start =
        [](Survey& survey) {
          verbs_search(survey).start_link();
          verbs_search(survey).start_pkg_config();
        },
    .probe = probe_build,
    .judge = judge_build,
    .describe = describe_build,
};

}  // namespace ibdetect
