#include "checks/pytorch/job_command.h"
#include "checks/pytorch/pytorch.h"
#include "checks/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// PyTorch calls this function exactly when it was built with the transport. Whether Gloo is
/// bundled or a library of its own, the name is among the dynamic symbols of libtorch_cpu.so.
constexpr const char* creates_ibverbs_device =
    "_ZN4gloo9transport7ibverbs12CreateDeviceERKNS1_4attrE";

/// Where the import hook of `pip install -e` sends `import torch`; empty if there is no hook.
std::string editable_package(Host& host, const std::string& site_dir) {
  for (const std::string& name : host.list(site_dir, "__editable___torch_")) {
    const std::string mapping = host.lines(join_path(site_dir, name), {"MAPPING"});
    const std::string_view rest = after(mapping, "'torch': '");
    if (!rest.empty()) return std::string(rest.substr(0, rest.find('\'')));
  }
  return {};
}

PytorchFacts find_pytorch(Host& host, const Python& python) {
  PytorchFacts facts;
  facts.python = python.interpreter;
  const Strings path = import_path(host, python);
  Strings folders;
  for (const std::string& dir : path) folders.push_back(join_path(dir, "torch"));
  for (const std::string& dir : path) {
    const std::string editable = editable_package(host, dir);
    if (!editable.empty()) folders.push_back(editable);
  }
  for (const std::string& folder : folders) {
    const bool is_package = host.is_file(folder + "/__init__.py");
    const std::string library = folder + "/lib/libtorch_cpu.so";
    // A second package is hidden by the first. A folder with no Python files is no package: an
    // editable install keeps its built files in one, apart from its sources.
    if (is_package && !facts.package.empty()) continue;
    if (is_package) facts.package = folder;
    if (facts.library.empty() && host.exists(library)) facts.library = library;
    if (!facts.package.empty() && !facts.library.empty()) break;
  }
  if (facts.library.empty()) return facts;
  const Answer symbols = host.ask(Query::search, creates_ibverbs_device + (" " + facts.library));
  facts.was_read = symbols.ok();
  facts.has_ibverbs = !symbols.text.empty();
  return facts;
}

void probe_pytorch(Survey& survey) {
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  Host& host = survey.host;
  const EvidenceScope evidence(host);
  auto& facts = machine->edit<PytorchFacts>();
  const Settings& settings = survey.settings;
  const Python own = python_of_command(host, settings.command);
  if (!own.interpreter.empty()) {
    facts = find_pytorch(host, own);
  } else if (!settings.command.empty() &&
             !std::ranges::contains(settings.require, Check::pytorch)) {
    facts.hidden_by = settings.command[0];
  } else {
    for (const std::string& interpreter : active_interpreters(host)) {
      if (facts.package.empty() && facts.library.empty())
        facts = find_pytorch(host, {interpreter, {}});
    }
  }
  facts.complete = evidence.is_complete();
}

}  // namespace

constinit const CheckInfo pytorch_check = {
    .passes_when = "the PyTorch that the job will use has Gloo's ibverbs transport",
    .looks_at_ports = true,
    .guards_jobs = true,
    .probe = probe_pytorch,
    .judge_machine = judge_pytorch,
};

}  // namespace ibdetect
