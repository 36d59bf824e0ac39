#include "checks/backend/gpus.h"
#include "checks/backend/toolkit.h"
#include "checks/ipu/ipu.h"
#include "checks/places.h"
#include "checks/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

constexpr const char* poplar_root_variables = "POPLAR_DIR POPLAR_SDK_DIR";
constexpr PartSpec poplar_runtime = {"poplar", "poplar", "poplar/Graph.hpp", ""};
constexpr PartSpec popart_part = {feature::popart.part, "popart", "popart/version.hpp",
                                  "POPART_VERSION_MAJOR POPART_VERSION_MINOR POPART_VERSION_PATCH"};

/// The folders of one component in an unpacked SDK: NAME-<os>-<version>, or plain NAME.
Strings sdk_components(Host& host, const std::string& sdk, const std::string& name) {
  Strings dirs = host.newest_first(sdk, name + "-");
  if (host.is_dir(join_path(sdk, name))) dirs.push_back(join_path(sdk, name));
  return dirs;
}

Strings poplar_roots(Host& host, const Settings& settings, const Compiler& compiler,
                     Toolkit& toolkit) {
  Strings places = {given_root(
      host, or_else(settings.build.poplar_root, settings.cmake.first(poplar_root_variables)),
      {"POPLAR_SDK_ENABLED", "POPLAR_SDK_DIR", "POPLAR_DIR"}, toolkit)};
  if (places[0].empty()) {
    places = likely_roots(host, settings, compiler, "popc");
    for (const auto& dir : Strings{host.absolute(host.env("HOME")), "/opt", "/opt/gc",
                                   "/opt/graphcore", "/usr/local"}) {
      if (!dir.empty()) places.append_range(host.newest_first(dir, "poplar"));
    }
  }
  Strings roots;
  for (const std::string& place : places) {
    if (name_of(place) == "poplar") {  // a folder into which SDKs are unpacked
      for (const std::string& sdk : host.newest_first(place, "poplar_sdk"))
        roots.append_range(sdk_components(host, sdk, "poplar"));
    }
    const Strings inside = sdk_components(host, place, "poplar");
    roots.append_range(inside.empty() ? Strings{place} : inside);
  }
  return roots;
}

std::string poplar_version(Host& host, const Backend& poplar) {
  std::string version = first_version(name_of(poplar.root));
  if (version.empty() && !poplar.compiler.empty()) {
    const Command popc{"popc " + poplar.compiler, {poplar.compiler, "--version"}};
    version = first_version(after(host.run(popc).out, "POPLAR version"));
  }
  return or_else(version, first_version(name_of(parent_of(poplar.root))));
}

/// The version in the name of an installed package's folder, or of a wheel.
std::string package_version(Host& host, const Strings& dirs, const std::string& package) {
  for (const std::string& dir : dirs) {
    for (const std::string& path : host.newest_first(dir, package + "-")) {
      std::string version = first_version(name_of(path));
      if (!version.empty()) return version;
    }
  }
  return {};
}

void add_python_parts(Host& host, Backend& poplar) {
  Strings dirs = site_packages(host);
  const std::string torch = package_version(host, dirs, "torch");
  if (!torch.empty()) poplar.parts["torch"].version = torch;
  dirs.push_back(parent_of(poplar.root));
  const std::string poptorch = package_version(host, dirs, "poptorch");
  if (!poptorch.empty()) poplar.parts["poptorch"].version = poptorch;
}

void list_enable_scripts(Host& host, Toolkit& toolkit) {
  const Backend& poplar = toolkit.backend;
  const std::string enabled = host.absolute(host.env("POPLAR_SDK_ENABLED"));
  if (!enabled.empty() && host.real_path(enabled) == host.real_path(poplar.root)) return;
  const std::string whole_sdk = join_path(parent_of(poplar.root), "enable");
  if (host.is_file(whole_sdk)) return toolkit.enable_scripts.push_back(whole_sdk);
  toolkit.enable_scripts = {join_path(poplar.root, "enable.sh")};
  const auto popart = poplar.parts.find("popart");
  if (popart == poplar.parts.end() || popart->second.include_dir.empty()) return;
  add_once(toolkit.enable_scripts, parent_of(popart->second.include_dir) + "/enable.sh");
}

/// A module file sets the same paths as the scripts, and may leave out their marker.
bool is_poplar_enabled(Host& host, const Toolkit& toolkit) {
  const Backend& poplar = toolkit.backend;
  return toolkit.enable_scripts.empty() ||
         (!host.is_file(join_path(poplar.root, "enable.sh")) &&
          !host.is_file(toolkit.enable_scripts[0])) ||
         (!poplar.compiler.empty() &&
          host.real_path(host.find_program("popc")) == host.real_path(poplar.compiler));
}

Toolkit find_poplar(Host& host, const Settings& settings, const Compiler& compiler) {
  const EvidenceScope evidence(host);
  Toolkit toolkit;
  for (const std::string& root : poplar_roots(host, settings, compiler, toolkit)) {
    Layout layout{{}, {}, compiler.arch};
    layout.add_prefix(root, {});
    if (!adopt_root(host, root, layout, poplar_runtime, "poplar/Engine.hpp", toolkit)) continue;

    Backend& poplar = toolkit.backend;
    poplar.compiler = host.find_program(join_path(root, "bin/popc"));
    poplar.version = poplar.parts["poplar"].version = poplar_version(host, poplar);
    for (const char* name : {"poplin", "popnn", "popops", "poputil", "poprand", "gcl"}) {
      add_part(host, layout, {name, name, "", ""}, toolkit);
    }
    Strings prefixes = {host.absolute(host.env("POPART_DIR"))};
    prefixes.append_range(sdk_components(host, parent_of(root), "popart"));
    prefixes.append_range(cmake_prefixes(host, settings, compiler));
    for (const std::string& prefix : prefixes) layout.add_prefix(prefix, {});
    add_part(host, layout, popart_part, toolkit);
    toolkit.settle(feature::matching_popart, release_mismatch(poplar, "popart"));
    add_python_parts(host, poplar);
    list_enable_scripts(host, toolkit);
    add_extra(host, feature::poplar_enabled, toolkit,
              [&] { return is_poplar_enabled(host, toolkit); });
    break;
  }
  toolkit.complete = evidence.is_complete();
  return toolkit;
}

IpuFacts probe_ipus(Host& host) {
  const EvidenceScope evidence(host);
  IpuFacts facts;
  for (const std::string& address : host.list("/sys/bus/pci/devices")) {
    if (host.value("/sys/bus/pci/devices/" + address + "/vendor") == "0x1d95") {
      facts.local.push_back({"Graphcore IPU", {}, address});
    }
  }
  if (facts.local.empty() && host.exists("/dev/ipu0"))
    facts.local.push_back({"Graphcore IPU", {}, {}});

  if (host.env_set("IPUOF_VIPU_API_HOST") || host.env_set("IPUOF_VIPU_API_PARTITION_ID")) {
    facts.fabric_config = "the IPUOF_VIPU_API_* variables";
  } else if (host.env_set("IPUOF_CONFIG_PATH")) {
    facts.fabric_config = "IPUOF_CONFIG_PATH";
  }
  for (const auto& dir : Strings{host.env("HOME") + "/.ipuof.conf.d", "/etc/ipuof.conf.d"}) {
    for (const std::string& name : host.list(dir)) {
      if (name.ends_with(".conf")) facts.fabric_config = or_else(facts.fabric_config, dir);
    }
  }
  facts.complete = evidence.is_complete();
  return facts;
}

void probe_ipu(Survey& survey) {
  survey.facts.edit<Toolkits>()[Check::ipu] =
      find_poplar(survey.host, survey.settings, survey.facts.compiler);
  survey.probe(Check::port);  // IPU-over-Fabric needs a RoCE port
  if (Machine* machine = survey.machine()) machine->edit<IpuFacts>() = probe_ipus(survey.host);
}

constexpr BackendInfo ipu_backend = {
    .title = "Poplar",
    .root_variable = "POPLAR_SDK_DIR",
    .judge = judge_ipu,
    .explain_lack = explain_poplar_lack,
    .targets = poplar_targets,
};

}  // namespace

constinit const CheckInfo ipu_check = {
    .passes_when = "Poplar's toolkit is found",
    .looks_at_ports = true,
    .cmake_variables = {poplar_root_variables},
    .backend = &ipu_backend,
    .probe = probe_ipu,
};

}  // namespace ibdetect
