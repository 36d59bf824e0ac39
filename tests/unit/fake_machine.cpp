#include "fake_machine.h"

#include "detect/examine.h"
#include "snapshot/record/variables.h"
#include "snapshot/recorded_settings.h"
#include "support/path.h"

namespace ibdetect {
namespace {

Answer look_up(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? Answer{Outcome::absent, {}} : Answer{Outcome::ok, found->second};
}

std::string port_text(int number, const std::string& state, const std::string& link,
                      int lane_gbps) {
  return "\t\tport:\t" + std::to_string(number) + "\n\t\t\tstate:\t" + state +
         "\n\t\t\tlink_layer:\t" + link +
         "\n\t\t\tgid_tbl_len:\t256\n\t\t\tactive_width:\t4X (2)\n\t\t\tactive_speed:\t" +
         std::to_string(lane_gbps) + ".0 Gbps (32)\n";
}

}  // namespace

FakeMachine::FakeMachine() {
  facts = {{"arch", "x86_64"},
           {"hostname", "node7.lab.example"},
           {"cwd", "/"},
           {"program", "/usr/bin/ib-detect"},
           {"memlock", "unlimited unlimited"}};
  variables["PATH"] = "/usr/bin";
  files = {{"/etc/os-release", "ID=debian\n"},
           {"/proc/self/status", "Uid:\t1000\t1000\nCapEff:\t0000000000000000\n"},
           {"/usr/include/infiniband/verbs.h", ""},
           {"/usr/lib/libibverbs.so.1.14.44.0", "\177ELF"}};
  links["/usr/lib/libibverbs.so"] = links["/usr/lib/libibverbs.so.1"] =
      "/usr/lib/libibverbs.so.1.14.44.0";
  add_program("/usr/bin/cc", "");
  set_devinfo("", "No IB devices found\n", 255);
}

void FakeMachine::add_program(const std::string& path, const std::string& out,
                              const std::string& err, int code) {
  files[path] = "";
  programs[path] = {Ending::exited, code, out, err};
}

void FakeMachine::set_devinfo(const std::string& out, const std::string& err, int code) {
  add_program("/usr/bin/ibv_devinfo", out, err, code);
}

void FakeMachine::add_kernel_device(const std::string& name, int index, const std::string& driver) {
  const std::string node = "uverbs" + std::to_string(index);
  files["/sys/class/infiniband/" + name + "/node_type"] = "1: CA\n";
  links["/sys/class/infiniband/" + name + "/device/driver"] = "/sys/bus/pci/drivers/" + driver;
  files["/sys/class/infiniband_verbs/" + node + "/ibdev"] = name + "\n";
  files["/dev/infiniband/" + node] = "";
}

void FakeMachine::add_pci_device(const std::string& path, const std::string& vendor,
                                 const std::string& pci_class, const std::string& numa_node) {
  const std::string dir = "/sys/devices/" + path;
  files[dir + "/vendor"] = vendor + "\n";
  files[dir + "/class"] = pci_class + "\n";
  files[dir + "/numa_node"] = numa_node + "\n";
  links["/sys/bus/pci/devices/" + name_of(path)] = dir;
}

void FakeMachine::remove(const std::string& prefix) {
  for (auto* entries : {&files, &links}) {
    for (auto entry = entries->begin(); entry != entries->end();) {
      entry = entry->first.starts_with(prefix) ? entries->erase(entry) : std::next(entry);
    }
  }
}

std::string FakeMachine::resolve(const std::string& path) const {
  std::string resolved;
  for (const std::string& part : split(path, "/")) {
    resolved += "/" + part;
    resolved = or_else(look_up(links, resolved).text, resolved);
  }
  return resolved;
}

Strings FakeMachine::children(const std::string& dir) const {
  Strings names;
  for (const auto* entries : {&files, &links}) {
    for (auto entry = entries->lower_bound(dir + "/");
         entry != entries->end() && entry->first.starts_with(dir + "/"); ++entry) {
      const Strings below = split(entry->first.substr(dir.size()), "/");
      if (!below.empty()) add_once(names, below[0]);
    }
  }
  std::ranges::sort(names, natural_less);
  return names;
}

Answer FakeMachine::about_path(Query query, const std::string& subject) const {
  const std::string path = resolve(subject);
  if (denied.contains(path) && query != Query::kind) return {Outcome::denied, {}};
  Answer file = look_up(files, path);
  if (query == Query::head) file.text = file.text.substr(0, 20);
  if (query != Query::kind && query != Query::real_path) return file;
  if (!file.ok() && children(path).empty()) return file;
  if (query == Query::real_path) return {Outcome::ok, path};
  return {Outcome::ok, !file.ok() ? "dir" : programs.contains(path) ? "program" : "file"};
}

Answer FakeMachine::answer(Query query, const std::string& subject) {
  Strings kept;
  switch (query) {
    case Query::system: return look_up(facts, subject);
    case Query::env: return look_up(variables, subject);
    case Query::env_set:
      return {look_up(variables, subject).text.empty() ? Outcome::absent : Outcome::ok, {}};
    case Query::link:
      return look_up(links, join_path(resolve(parent_of(subject)), name_of(subject)));
    case Query::list:
      if (denied.contains(parent_of(subject))) return {Outcome::denied, {}};
      for (const std::string& name : children(resolve(parent_of(subject)))) {
        if (name.starts_with(replace_all(name_of(subject), "*", ""))) kept.push_back(name);
      }
      return {Outcome::ok, join(kept, "\n")};
    case Query::lines:
    case Query::search: break;
    default: return about_path(query, subject);
  }
  const Answer file = about_path(Query::text, std::string(after(subject, " ")));
  const Strings needles = split(subject.substr(0, subject.find(' ')), "|");
  if (query == Query::lines) return {file.outcome, lines_holding(file.text, needles)};
  for (const std::string& needle : needles) {
    if (file.text.contains(needle)) kept.push_back(needle);
  }
  return {file.outcome, join(kept, "\n")};
}

const Process& FakeMachine::run(const Command& command) {
  auto named = runs.find(command.key);
  if (named == runs.end()) named = runs.find(command.key.substr(0, command.key.find(' ')));
  if (named != runs.end()) return named->second;
  static const Process missing{.ending = Ending::not_started, .err = "No such file or directory"};
  const auto program = programs.find(command.argv.at(0));
  return program == programs.end() ? missing : program->second;
}

Examination FakeMachine::examine(const Options& options, Purpose purpose, const Strings& command) {
  Settings given;
  static_cast<Options&>(given) = options;
  given.purpose = purpose;
  given.command = command;
  ask_for_every_plan(given);
  return ibdetect::examine(*this, recorded_settings(given, {}));
}

Report FakeMachine::report_with(Check check) {
  Options options;
  options.with = {check};
  return report(options);
}

std::string lines_holding(std::string_view text, const Strings& needles) {
  std::string kept;
  for (const std::string& line : split(text, "\n")) {
    const auto is_held = [&](const std::string& needle) { return line.contains(needle); };
    if (std::ranges::any_of(needles, is_held)) kept.append(trim(line)) += '\n';
  }
  return kept;
}

std::string device_text(const std::string& name, const std::string& transport) {
  return "hca_id:\t" + name + "\n\ttransport:\t\t\t" + transport + "\n";
}

std::string ib_port(int number, const std::string& state, int lane_gbps) {
  return port_text(number, state, "InfiniBand", lane_gbps) +
         "\t\t\tGID[  0]:\tfe80:0000:0000:0000:0c42:a103:0017:5b6e\n";
}

std::string roce_port(int number, const std::map<int, std::string>& gids, int lane_gbps) {
  std::string text = port_text(number, "PORT_ACTIVE (4)", "Ethernet", lane_gbps);
  for (const auto& [index, gid] : gids)
    text += "\t\t\tGID[" + std::to_string(index) + "]:\t\t" + gid + "\n";
  return text;
}

Strings codes_of(const Report& report) {
  Strings codes;
  for (const Finding& finding : report.findings) codes.push_back(finding.code);
  return codes;
}

Finding finding_of(const Report& report, std::string_view code) {
  for (const Finding& finding : report.findings) {
    if (finding.code == code) return finding;
  }
  return {};
}

std::string selection_of(const Report& report) {
  if (!report.selected) return "-";
  const Selection& selected = *report.selected;
  return selected.device + ":" + std::to_string(selected.port) + ":" +
         (selected.gid_index ? std::to_string(*selected.gid_index) : "-");
}

}  // namespace ibdetect
