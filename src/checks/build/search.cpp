#include "checks/build/search.h"

#include "checks/build/archives.h"
#include "checks/build/link_test.h"
#include "checks/build/names.h"
#include "checks/build/replacement.h"
#include "checks/build/runtime_library.h"
#include "checks/companions/search.h"
#include "model/check.h"
#include "support/path.h"
#include "toolchain/compiler.h"
#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;

void note_obstacle(const Process& run, BuildFacts& facts) {
  facts.obstacle = run.ending == Ending::timed_out    ? BuildFacts::Obstacle::compiler_timeout
                   : run.ending == Ending::unrecorded ? BuildFacts::Obstacle::no_evidence
                                                      : BuildFacts::Obstacle::compiler_failed;
  facts.obstacle_detail = Diagnostics(run, {}).cause();
}

}  // namespace

bool VerbsSearch::has_pkg_config() {
  if (!settings_.verbs_root.empty() || settings_.purpose == Purpose::run) return false;
  if (!pkg_config_)
    pkg_config_ = host_.find_program(or_else(host_.env("PKG_CONFIG"), "pkg-config"));
  return !pkg_config_->empty();
}

void VerbsSearch::start_pkg_config() {
  if (has_pkg_config() && !compiler_.cross) host_.start(pkg_config_command("--variable=libdir"));
}

void VerbsSearch::update() {
  const Listing wanted = compiler_.described ? Listing::settled : Listing::guessed;
  if (listing_ == wanted) return;
  listing_ = wanted;
  // Unless it is pointed elsewhere, pkg-config names the build machine's own library.
  asks_pkg_config_ = host_.env_set("PKG_CONFIG_LIBDIR") || host_.env_set("PKG_CONFIG_PATH");
  if (!compiler_.described) {
    candidates_ = guess_candidates();
    return;
  }
  asks_pkg_config_ = asks_pkg_config_ || !compiler_.cross;
  const EvidenceScope evidence(host_);
  candidates_ = list_candidates(library_places());
  complete_ = evidence.is_complete();
}

Command VerbsSearch::pkg_config_command(const std::string& argument) {
  return {"pkg-config " + argument, {pkg_config_.value_or(""), argument, "libibverbs"}};
}

Strings VerbsSearch::pkg_config_dirs(const std::string& variable) {
  if (!has_pkg_config()) return {};
  const Process& run = host_.run(pkg_config_command("--variable=" + variable));
  if (!run.succeeded()) return {};
  Strings dirs = {std::string(trim(run.out))};
  if (dirs[0].empty()) {  // a file written by hand may give flags alone
    const char* flags = variable == "libdir" ? "--libs-only-L" : "--cflags-only-I";
    dirs = split_words(host_.run(pkg_config_command(flags)).out);
    for (std::string& flag : dirs) flag.erase(0, 2);
  } else if (!host_.is_dir(dirs[0])) {
    dirs[0] = join(split_words(dirs[0]), " ");
  }
  for (std::string& dir : dirs) dir = host_.absolute(dir);
  return dirs;
}

std::vector<Place> VerbsSearch::library_places() {
  const std::string& root = settings_.verbs_root;
  if (!root.empty()) {
    Strings dirs = library_dirs_under(root, compiler_.multiarch);
    dirs.push_back(root);
    std::vector<Place> places;
    for (const std::string& dir : dirs) places.push_back({Source::given_root, dir});
    return places;
  }
  std::vector<Place> places = named_library_places(host_, settings_, compiler_);
  if (asks_pkg_config_) {
    for (const auto& dir : pkg_config_dirs("libdir")) places.push_back({Source::pkg_config, dir});
  }
  for (Place& place : default_library_places(compiler_)) places.push_back(std::move(place));
  return places;
}

/// The link test waits for this, so a folder that holds no library gets only a glance.
std::vector<Candidate> VerbsSearch::guess_candidates() {
  std::vector<Place> places;
  for (Place& place : library_places()) {
    if (host_.exists(join_path(place.dir, "libibverbs.so.1")) ||
        host_.exists(join_path(place.dir, "libibverbs.so")))
      places.push_back(std::move(place));
  }
  return list_candidates(places);
}

std::vector<Candidate> VerbsSearch::list_candidates(const std::vector<Place>& places) {
  std::vector<Candidate> candidates;
  std::map<std::string, std::string> first_name;  // of each real folder
  for (const std::string& dir : settings_.build.ignored_dirs)
    first_name[host_.real_path(dir)] = dir;
  for (const Place& place : places) {
    if (!place.dir.empty() && first_name.contains(place.dir)) continue;
    const Answer real = host_.ask(Query::real_path, place.dir);
    std::string& known_as = first_name[or_else(real.text, place.dir)];
    if (!known_as.empty()) continue;
    known_as = place.dir;
    if (!real.ok()) {
      const Fate fate = real.outcome == Outcome::denied ? Fate::unreadable_dir : Fate::no_dir;
      candidates.push_back({place.source, place.dir, {}, fate, {}});
    } else if (place.source != Source::given_root && is_outside_sysroot(compiler_, real.text)) {
      candidates.push_back({place.source, place.dir, {}, Fate::outside_sysroot, {}});
    } else {
      add_libraries(place, candidates);
    }
  }
  return candidates;
}

void VerbsSearch::add_libraries(const Place& place, std::vector<Candidate>& candidates) {
  if (const auto archive = find_archive(survey_, place.source, place.dir))
    return candidates.push_back(*archive);
  Strings files;
  for (const std::string name : {"libibverbs.so", "libibverbs.so.1", "libibverbs.a"}) {
    const std::string path = join_path(place.dir, name);
    if (name == "libibverbs.a" && !files.empty()) break;
    if (!host_.exists(path) && host_.link(path).empty()) continue;
    const std::string file = follow_inside(host_, compiler_.sysroot, path);
    const std::string real = or_else(host_.real_path(file), file);
    if (std::ranges::contains(files, real)) continue;
    files.push_back(real);
    candidates.push_back(inspect_library(host_, place.source, file));
  }
  if (!files.empty()) return;
  const Answer entry = host_.ask(Query::kind, join_path(place.dir, "libibverbs.so"));
  const Fate fate = entry.outcome == Outcome::denied ? Fate::unreadable_dir : Fate::empty_dir;
  candidates.push_back({place.source, place.dir, {}, fate, {}});
}

bool VerbsSearch::has_header(const std::string& include_dir) {
  return !std::ranges::contains(settings_.build.ignored_dirs, include_dir) &&
         host_.exists(join_path(include_dir, verbs_header));
}

std::string VerbsSearch::own_header_dir(const Candidate& candidate) {
  Strings prefixes = {prefix_of(parent_of(candidate.library)), settings_.verbs_root};
  if (settings_.verbs_root.empty()) {
    prefixes.push_back(prefix_of(parent_of(host_.real_path(candidate.library))));
  }
  for (const std::string& prefix : prefixes) {
    std::string dir = join_path(prefix, "include");
    if (!prefix.empty() && has_header(dir)) return dir;
  }
  return {};
}

Strings VerbsSearch::other_header_dirs(const Candidate& candidate, bool ask_compiler) {
  if (!settings_.verbs_root.empty()) return {};
  Strings dirs = candidate.source == Source::pkg_config ? pkg_config_dirs("includedir") : Strings();
  dirs.append_range(named_include_dirs(host_, settings_));
  if (ask_compiler) dirs.append_range(compiler_include_dirs(host_, compiler_));
  Strings prefixes = cmake_prefixes(host_, settings_, compiler_);
  prefixes.append_range(Strings{conda_prefix(host_, compiler_), compiler_.sysroot + "/usr"});
  for (const std::string& prefix : prefixes) {
    if (!prefix.empty()) dirs.push_back(join_path(prefix, "include"));
  }
  Strings found;
  for (const std::string& dir : dirs) {
    if (!is_outside_sysroot(compiler_, dir) && has_header(dir)) add_once(found, dir);
  }
  return found;
}

Candidate VerbsSearch::test_pair(Candidate candidate, const std::string& include_dir,
                                 BuildFacts& facts) {
  candidate.include_dir = include_dir;
  if (!inspect_header(host_, join_path(include_dir, verbs_header), candidate)) return candidate;
  if (settings_.build.is_cmake &&
      !(cmake_can_carry(candidate.library) && cmake_can_carry(include_dir))) {
    candidate.fate = Fate::unsafe_path;
  } else if (!compiler_.command.empty()) {
    start_tests(candidate);
    const Process& run = survey_.trials.run(link_trial(compiler_, candidate));
    read_link_result(host_, compiler_, run, candidate);
    if (candidate.fate == Fate::not_judged) note_obstacle(run, facts);
    if (candidate.fate == Fate::chosen) check_dependencies(survey_, candidate);
    if (candidate.fate == Fate::chosen) check_release(host_, settings_, candidate);
    if (candidate.fate != Fate::chosen) return candidate;
    Installation whole{.verbs = candidate, .companions = test_companions(survey_, candidate)};
    if (const auto failed = check_required_names(survey_, whole)) note_obstacle(*failed, facts);
    if (whole.verbs.fate == Fate::chosen) facts.companions = std::move(whole.companions);
    return whole.verbs;
  }
  return candidate;
}

void VerbsSearch::start_tests(const Candidate& pair) {
  survey_.trials.start(link_trial(compiler_, pair));
  if (compiler_.described) start_names(survey_, pair);
  start_companions(survey_, pair);
}

void VerbsSearch::test_library(const Candidate& library, BuildFacts& facts) {
  Strings dirs = {own_header_dir(library)};
  if (dirs[0].empty()) dirs = other_header_dirs(library, true);
  if (dirs.empty()) {
    facts.candidates.push_back({library.source, library.library, {}, Fate::no_header, {}});
  }
  for (std::size_t i = 0; i < dirs.size(); ++i) {
    const Candidate pair = test_pair(library, dirs[i], facts);
    facts.candidates.push_back(pair);
    if (pair.fate == Fate::chosen) {
      facts.real_library = host_.real_path(pair.library);
      const LibraryVersion version = library_version(host_, pair.library);
      facts.verbs = Verbs{pair.include_dir, pair.library, version.release};
      facts.verbs->further_libraries = pair.further_libraries;
      facts.verbs->link_options = pair.link_options;
      if (!is_archive(pair.library) && !compiler_.cross)
        facts.verbs->run_path = private_library_dir(compiler_, pair.library);
      facts.symbol_node = version.symbol_node;
    }
    if (facts.verbs || pair.fate == Fate::not_judged || pair.fate == Fate::too_old) return;
    // Where another verbs.h hides this one, every build gets that one, so it is next.
    if (pair.fate == Fate::mixed_headers && pair.detail.ends_with(verbs_header) &&
        settings_.verbs_root.empty()) {
      add_once(dirs, host_.absolute(parent_of(parent_of(pair.detail))));
    }
  }
}

void VerbsSearch::explain_failure(BuildFacts& facts) {
  if (compiler_.command.empty()) facts.obstacle = BuildFacts::Obstacle::no_compiler;
  const bool blames_a_file = std::ranges::any_of(facts.candidates, [](const Candidate& tried) {
    return !tried.include_dir.empty() && tried.fate != Fate::unsafe_path &&
           tried.fate != Fate::too_old && tried.fate != Fate::lacks_symbols &&
           tried.fate != Fate::replaced;
  });
  if (blames_a_file && facts.obstacle == BuildFacts::Obstacle::none) {
    const Process& control = host_.run(control_command(compiler_));
    if (!control.succeeded()) note_obstacle(control, facts);
  }
  Strings dirs = other_header_dirs({}, false);
  if (!settings_.verbs_root.empty()) dirs = Strings{join_path(settings_.verbs_root, "include")};
  if (!dirs.empty() && has_header(dirs[0])) facts.stray_header = join_path(dirs[0], verbs_header);
}

BuildFacts VerbsSearch::finish() {
  BuildFacts facts;
  BuildFacts first_that_links;
  const EvidenceScope evidence(host_);
  for (const Candidate& candidate : candidates_) {
    if (candidate.fate == Fate::not_judged) {
      test_library(candidate, facts);
    } else {
      facts.candidates.push_back(candidate);
    }
    guard_against_replacement(survey_, facts);
    pass_over_if_lacking(settings_, facts, first_that_links);
    if (facts.verbs || facts.obstacle != BuildFacts::Obstacle::none) break;
  }
  if (facts.verbs) return facts;
  if (first_that_links.verbs) {
    first_that_links.no_better_installation =
        facts.obstacle == BuildFacts::Obstacle::none && complete_ && evidence.is_complete();
    facts = std::move(first_that_links);
    return facts;
  }
  explain_failure(facts);
  // A pkg-config that hung or crashed may have known of a library.
  if (facts.obstacle == BuildFacts::Obstacle::none && asks_pkg_config_ && has_pkg_config() &&
      host_.run(pkg_config_command("--variable=libdir")).ending != Ending::exited) {
    facts.obstacle = BuildFacts::Obstacle::no_evidence;
  }
  if (!complete_ || !evidence.is_complete()) facts.obstacle = BuildFacts::Obstacle::no_evidence;
  return facts;
}

std::vector<Candidate> VerbsSearch::header_candidates() {
  std::vector<Candidate> found;
  // The library need not exist. If it does, it says which release the headers are.
  const auto add = [&](Source source, const std::string& dir, const std::string& library) {
    if (!std::ranges::contains(found, dir, &Candidate::include_dir))
      found.push_back({source, library, dir, Fate::not_judged, {}});
  };
  for (const bool is_default : {false, true}) {
    for (Candidate place : candidates_) {
      if ((place.source >= Source::pkg_config) != is_default || place.fate == Fate::outside_sysroot)
        continue;
      if (!place.is_library()) place.library = join_path(place.library, "libibverbs.so");
      const std::string dir = own_header_dir(place);
      if (dir.empty()) continue;
      const auto known = std::ranges::find(found, dir, &Candidate::include_dir);
      if (known != found.end() && !host_.exists(known->library)) known->library = place.library;
      add(place.source, dir, place.library);
    }
    const Strings dirs =
        is_default ? other_header_dirs({}, found.empty()) : named_include_dirs(host_, settings_);
    for (const std::string& dir : dirs) {
      if (settings_.verbs_root.empty() && !is_outside_sysroot(compiler_, dir) && has_header(dir))
        add(Source::compiler, dir, join_path(parent_of(dir), "lib/libibverbs.so"));
    }
  }
  return found;
}

std::string VerbsSearch::first_library() const {
  for (const Candidate& candidate : candidates_) {
    if (candidate.fate == Fate::not_judged) return candidate.library;
  }
  return {};
}

std::size_t VerbsSearch::library_count() const {
  std::size_t count = 0;
  for (const Candidate& candidate : candidates_)
    count += candidate.fate == Fate::not_judged ? 1 : 0;
  return count;
}

void VerbsSearch::start_link() {
  const auto likeliest = std::ranges::find(candidates_, Fate::not_judged, &Candidate::fate);
  if (likeliest == candidates_.end() || compiler_.command.empty()) return;
  Candidate first = *likeliest;
  first.include_dir = own_header_dir(first);
  const FileKind kind = host_.kind(join_path(first.include_dir, verbs_header));
  if (kind == FileKind::file) start_tests(first);
}

/// The tool that goes with `library`, or with no library when that is empty.
Tool VerbsSearch::tool_of(const std::string& library) {
  if (!settings_.devinfo.empty()) {
    const bool is_path = settings_.devinfo.contains('/');
    if (!is_path) return {host_.find_program(settings_.devinfo), {}};
    return {host_.exists(settings_.devinfo) ? settings_.devinfo : "", {}};
  }
  const std::string dir = parent_of(library);
  for (const std::string& prefix : {prefix_of(dir), settings_.verbs_root}) {
    if (prefix.empty()) continue;
    const std::string own = host_.find_program(join_path(prefix, "bin/ibv_devinfo"));
    if (!own.empty()) return {own, private_library_dir(compiler_, library)};
  }
  if (tool_on_path_.empty()) tool_on_path_ = host_.find_program("ibv_devinfo");
  return {tool_on_path_, {}};
}

VerbsSearch::ToolGuess VerbsSearch::guess_tool() {
  ToolGuess guess;
  const auto add = [&](const Tool& tool) {
    if (tool.path.empty()) return;
    if (guess.likeliest.path.empty()) guess.likeliest = tool;
    if (guess.likeliest.path != tool.path || guess.likeliest.library_dir != tool.library_dir)
      guess.is_sure = false;
  };
  for (const Candidate& candidate : candidates_) {
    if (candidate.fate == Fate::not_judged) add(tool_of(candidate.library));
  }
  add(tool_of({}));
  return guess;
}

Tool VerbsSearch::tool(const BuildFacts& facts) {
  if (facts.verbs) return tool_of(facts.verbs->library);
  // A node with no compiler or no headers still runs jobs, on its first library.
  for (const Candidate& candidate : facts.candidates) {
    if (candidate.fate == Fate::not_judged || candidate.fate == Fate::no_header) {
      if (candidate.source != Source::compiler && candidate.source != Source::system &&
          !is_system_library(candidate.library)) {
        return tool_of(candidate.library);
      }
      break;
    }
  }
  const Tool fallback = tool_of({});
  return fallback.path.empty() ? guess_tool().likeliest : fallback;
}

VerbsSearch& verbs_search(Survey& survey) {
  auto& search = survey.work.edit<VerbsSearch>(survey);
  search.update();
  return search;
}

Tool devinfo_tool(Survey& survey) {
  VerbsSearch::ToolGuess guess = verbs_search(survey).guess_tool();
  if (guess.is_sure) return std::move(guess.likeliest);
  survey.probe(Check::build);
  return verbs_search(survey).tool(survey.facts.get<BuildFacts>());
}

}  // namespace ibdetect
