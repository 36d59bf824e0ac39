#include "paper_machine.h"

#include "support/path.h"

namespace ibdetect::fuzz {
namespace {

constexpr std::string_view well_equipped = R"(@%arch
x86_64
@%hostname
gpu-node-17
@%cwd
/home/alice
@%memlock
unlimited unlimited
@$HOME
/home/alice
@/usr/bin/cc
@/usr/bin/gcc
@/usr/bin/ibv_devinfo
@/usr/bin/nvidia-smi
@/usr/include/infiniband/verbs.h
@/usr/lib/libibverbs.so.1
@/usr/include/gloo/config.h
@/usr/lib/libgloo.so
!<arch>
@/usr/local/cuda/bin/nvcc
@/usr/local/cuda/include/cuda.h
@/usr/local/cuda/include/cuda_runtime.h
@/usr/local/cuda/lib/libcudart.so
!<arch>
@/usr/local/cuda/lib/libcudnn.so
!<arch>
@/opt/rocm/include/hip/hip_runtime.h
@/opt/rocm/include/hip/hip_version.h
@/opt/rocm/lib/libamdhip64.so
!<arch>
@/opt/poplar/bin/popc
@/opt/poplar/include/poplar/Engine.hpp
@/opt/poplar/include/poplar/Graph.hpp
@/opt/poplar/lib/libpoplar.so
!<arch>
@>devinfo
hca_id: mlx5_0
  transport: InfiniBand (0)
  node_guid: 0c42:a103:0017:5b6e
  phys_port_cnt: 2
    port: 1
      state: PORT_ACTIVE (4)
      link_layer: InfiniBand
)";

Answer absent() { return {Outcome::absent, {}}; }

}  // namespace

std::string lines_holding(std::string_view text, const Strings& needles) {
  std::string kept;
  for (const std::string& line : split(text, "\n")) {
    const auto is_held = [&](const std::string& needle) { return contains(line, needle); };
    if (std::any_of(needles.begin(), needles.end(), is_held)) kept.append(trim(line)) += '\n';
  }
  return kept;
}

PaperMachine::PaperMachine() { change(well_equipped); }

void PaperMachine::change(std::string_view sections) {
  while (!sections.empty()) {
    const std::size_t end = std::min(sections.find("\n@"), sections.size());
    std::string_view body = sections.substr(0, end);
    sections.remove_prefix(std::min(end + 1, sections.size()));
    const std::string name(after(next_line(body), "@"));
    if (starts_with(name, ">")) {
      run_named(name.substr(1)).out = body;
    } else if (starts_with(name, "!")) {
      run_named(name.substr(1)).err = body;
    } else {
      texts_[name] = body;
    }
  }
}

Answer PaperMachine::answer(Query query, const std::string& subject) {
  switch (query) {
    case Query::system: return text_of("%" + subject);
    case Query::env:
    case Query::env_set: return text_of("$" + subject);
    case Query::kind: return kind_of(subject);
    case Query::link: return absent();
    case Query::real_path: return kind_of(subject).ok() ? Answer{Outcome::ok, subject} : absent();
    case Query::access: return {kind_of(subject).outcome, {}};
    case Query::list: return names_matching(subject);
    case Query::text: return text_of(subject);
    case Query::head: return {text_of(subject).outcome, text_of(subject).text.substr(0, 20)};
    case Query::lines:
    case Query::search: break;
  }
  const Answer file = text_of(std::string(after(subject, " ")));
  const Strings needles = split(subject.substr(0, subject.find(' ')), "|");
  if (query == Query::lines) return {file.outcome, lines_holding(file.text, needles)};
  Strings found;
  for (const std::string& needle : needles) {
    if (contains(file.text, needle)) found.push_back(needle);
  }
  return {file.outcome, join(found, "\n")};
}

const Process& PaperMachine::run(const Command& command) {
  return run_named(command.key.substr(0, command.key.find(' ')));
}

Process& PaperMachine::run_named(const std::string& word) {
  return runs_.try_emplace(word, Process{Ending::exited, 0, {}, {}}).first->second;
}

Answer PaperMachine::text_of(const std::string& name) const {
  const auto found = texts_.find(name);
  return found == texts_.end() ? absent() : Answer{Outcome::ok, found->second};
}

Answer PaperMachine::kind_of(const std::string& path) const {
  if (texts_.count(path) != 0) return {Outcome::ok, contains(path, "/bin/") ? "program" : "file"};
  const auto inside = texts_.lower_bound(path + "/");
  if (inside == texts_.end() || !starts_with(inside->first, path + "/")) return absent();
  return {Outcome::ok, "dir"};
}

Answer PaperMachine::names_matching(const std::string& pattern) const {
  if (!kind_of(parent_of(pattern)).ok()) return absent();
  const std::string prefix = pattern.substr(0, pattern.size() - 1);
  const std::size_t name_at = prefix.rfind('/') + 1;
  Strings names;
  for (auto entry = texts_.lower_bound(prefix);
       entry != texts_.end() && starts_with(entry->first, prefix); ++entry) {
    add_once(names, entry->first.substr(name_at, entry->first.find('/', name_at) - name_at));
  }
  std::sort(names.begin(), names.end(), natural_less);
  return {Outcome::ok, join(names, "\n")};
}

}  // namespace ibdetect::fuzz
