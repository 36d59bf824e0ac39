// Whether a program that is linked here can start on a target.
#include <array>

#include "checks/build/archives.h"
#include "checks/device/device.h"
#include "checks/fixes.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// A program that calls `functions` needs the library's symbol version IBVERBS_1.<node>.
struct SymbolNode {
  int node;
  const char* functions;
};

// Each name is written without its prefix, ibv_.
constexpr std::array<SymbolNode, 14> later_verbs = {{
    {5, "get_pkey_index"},
    {6, "qp_to_qp_ex"},
    {7, "reg_mr_iova"},
    {8, "reg_mr_iova2"},
    {9, "get_device_index"},
    {10, "import_device import_mr import_pd query_ece set_ece unimport_mr unimport_pd"},
    {11, "query_gid_ex query_gid_table"},
    {12, "reg_dmabuf_mr"},
    {13, "import_dm is_fork_initialized unimport_dm"},
    {14, "query_qp_data_in_order"},
    {15, "alloc_dmah dealloc_dmah reg_mr_ex"},
    {16, "dm_export_dmabuf_fd query_port_speed"},
    {17, "alloc_buf free_buf reg_buf_mr"},
    {18,
     "create_comp_cntr destroy_comp_cntr export_buf_dmabuf_fd inc_comp_cntr inc_err_comp_cntr "
     "qp_attach_comp_cntr query_comp_cntr_caps read_comp_cntr read_err_comp_cntr set_comp_cntr "
     "set_err_comp_cntr"},
}};

bool optimizes(const Compiler& compiler) {
  bool does = false;
  for (const std::string& word : compiler.command) {
    if (word.starts_with("-O")) does = word != "-O0";
  }
  return does;
}

/// The functions that the program calls, and that a library with this newest node lacks.
Strings verbs_missing_from(int node, const Facts& facts, const Settings& settings) {
  // Gloo's own calls are all in IBVERBS_1.1. But verbs.h makes ibv_reg_mr() choose between two
  // functions, and only an optimizer drops the newer one.
  Strings called = settings.verbs_symbols;
  if (!optimizes(facts.compiler)) called.emplace_back("ibv_reg_mr_iova2");
  Strings missing;
  for (const SymbolNode& later : later_verbs) {
    if (later.node <= node || later.node > facts.get<BuildFacts>().symbol_node) continue;
    for (const std::string& function : split(later.functions, " ")) {
      if (std::ranges::contains(called, "ibv_" + function)) missing.push_back("ibv_" + function);
    }
  }
  return missing;
}

/// A program's run path leads to a library outside the system's folders. The target has that
/// installation too, as on a shared file system, if its ibv_devinfo came from there.
bool has_same_installation(const Facts& facts, const Machine& target) {
  const std::string prefix = prefix_of(
      private_library_dir(facts.compiler, facts.get<BuildFacts>().verbs.value_or(Verbs{}).library));
  return !prefix.empty() && is_within(target.get<DevinfoFacts>().path, prefix);
}

}  // namespace

void judge_target_loader(const Facts& facts, const Machine& target, const Settings& settings,
                         Judgement& judgement) {
  const auto& build = facts.get<BuildFacts>();
  const auto& loaded = target.get<RuntimeLibrary>();
  const bool decides = build.verbs && settings.chosen_mode() == Mode::automatic;
  if (!target.arch.empty() && !runs_on(facts.compiler.arch, target.arch)) {
    judgement.report(
        decides, Severity::warning, code::target_architecture,
        "the target is " + target.arch + ", and the compiler builds for " + facts.compiler.arch,
        "Use a cross compiler for " + target.arch + ", with a sysroot that has its libibverbs.");
  }
  if (!build.verbs || is_archive(build.verbs->library)) return;
  if (!loaded.known || has_same_installation(facts, target)) return;
  if (loaded.path.empty()) {
    return judgement.report(
        decides, Severity::warning, code::target_library_missing,
        "the target has no libibverbs.so.1, so a program linked here will not start",
        "On the target: " + install_command(target.platform, Package::providers));
  }
  if (loaded.version.empty() || loaded.symbol_node >= build.symbol_node) return;
  const Strings missing = verbs_missing_from(loaded.symbol_node, facts, settings);
  const bool optimizing_helps = missing == Strings{"ibv_reg_mr_iova2"} &&
                                !std::ranges::contains(settings.verbs_symbols, missing[0]);
  judgement.report(
      decides && !missing.empty(), Severity::warning, code::target_library_old,
      "the target's " + loaded.path + " (" + loaded.version + ") is older than " +
          build.verbs->library + " (" + build.verbs->version + "), and lacks " +
          (missing.empty() ? "only functions that neither Gloo nor your required symbols call"
                           : name_some(missing) + ", so a program linked here will not start"),
      "Upgrade rdma-core on the target, or set IBDETECT_VERBS_ROOT to release " + loaded.version +
          (optimizing_helps ? ". A build with -O1 or more starts there; for that, use mode on."
                            : "."));
}

}  // namespace ibdetect
