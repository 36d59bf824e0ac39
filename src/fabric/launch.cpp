#include "fabric/launch.h"

#include "ibdetect/detect.h"
#include "model/address.h"

namespace ibdetect::fabric {
namespace {

struct Launcher {
  const char* rank;
  const char* size;
  /// Variables that name the launch, and that have the same values on all of its ranks.
  const char* identity;
};

constexpr Launcher open_mpi{
    "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
    "PMIX_NAMESPACE OMPI_MCA_ess_base_jobid OMPI_MCA_orte_precondition_transports"};
constexpr Launcher pmi{"PMI_RANK", "PMI_SIZE", "PMI_JOBID PMI_KVSNAME I_MPI_HYDRA_UUID PALS_APID"};
constexpr Launcher slurm{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
                         "SLURM_CLUSTER_NAME SLURM_JOB_ID SLURM_STEP_ID SLURM_RESTART_COUNT"};
constexpr Launcher plain{"RANK", "WORLD_SIZE", "MASTER_ADDR MASTER_PORT TORCHELASTIC_RUN_ID"};
/// torchrun's options, which Kubeflow sets in each pod. They count pods, as WORLD_SIZE there does
/// not.
constexpr Launcher pods{"PET_NODE_RANK", "PET_NNODES",
                        "PET_MASTER_ADDR PET_MASTER_PORT PET_RDZV_ID MASTER_ADDR MASTER_PORT"};
/// For a launcher that gives its launch no name.
constexpr const char* surrounding_job =
    "MASTER_ADDR MASTER_PORT SLURM_JOB_ID PBS_JOBID LSB_JOBID FLUX_JOB_ID";

/// A batch script and salloc's shell have Slurm's variables too, but are not ranks of a step.
bool in_slurm_step(const Environment& env) {
  constexpr std::uint64_t first_special_step = 0xfffffff0;
  return leading_number(env("SLURM_STEP_ID")).value_or(first_special_step) < first_special_step;
}

bool is_set(const Environment& env, const Launcher& launcher) {
  return !env(launcher.rank).empty() && !env(launcher.size).empty();
}

const Launcher* mpi_or_srun(const Environment& env) {
  if (is_set(env, open_mpi)) return &open_mpi;
  const bool step = is_set(env, slurm) && in_slurm_step(env);
  // srun sets PMI's variables for its own ranks, and then PMI_JOBID too.
  const bool pmi_is_slurms = step && env(pmi.rank) == env(slurm.rank) &&
                             env(pmi.size) == env(slurm.size) && !env("PMI_JOBID").empty();
  if (is_set(env, pmi) && !pmi_is_slurms) return &pmi;
  return step ? &slurm : nullptr;
}

/// What a script or a pod's manifest exports.
const Launcher* exported(const Environment& env) {
  if (is_set(env, plain) && !env("LOCAL_RANK").empty()) return &plain;
  if (env(pods.size).contains(':')) {
    const bool counts_pods = leading_number(env("PET_NPROC_PER_NODE")).value_or(1) == 1;
    return counts_pods && is_set(env, plain) ? &plain : nullptr;
  }
  if (is_set(env, pods)) return &pods;
  return is_set(env, plain) ? &plain : nullptr;
}

/// Launchers nest, and the inner one's ranks inherit the outer one's variables. All ranks must
/// choose alike, so the value of RANK decides nothing: a batch script's RANK=0 is right on one
/// task.
const Launcher* innermost(const Environment& env) {
  // Scripts export LOCAL_RANK too, but these come only from torchrun and from DeepSpeed.
  if (is_set(env, plain) && !(env("TORCHELASTIC_RUN_ID") + env("CROSS_RANK")).empty())
    return &plain;
  const Launcher* outer = mpi_or_srun(env);
  const Launcher* inner = exported(env);
  // A launch of one task, such as the shell of `srun --pty`, is only the place of another launch.
  return outer == nullptr || (inner != nullptr && env(outer->size) == "1") ? inner : outer;
}

[[noreturn]] void throw_no_launcher(const Environment& env) {
  if (const std::string range = env(pods.size); range.contains(':')) {
    throw Error("--peers cannot count the nodes of an elastic job (PET_NNODES=" +
                printable(excerpt(range)) +
                "): let torchrun start it, as in `torchrun --no-python ib-detect run --peers ...`");
  }
  throw Error(
      "--peers needs a launcher: start one ib-detect for each rank with srun, mpirun or "
      "torchrun, or set RANK and WORLD_SIZE");
}

/// A lone rank tests its node against itself, which says nothing of a job's other nodes.
void require_job_of_one_node(const Environment& env, const Launcher& launcher) {
  for (const std::string name :
       {"SLURM_JOB_NUM_NODES", "PET_NNODES", "PBS_NUM_NODES", "FLUX_JOB_NNODES"}) {
    const std::uint64_t nodes = leading_number(env(name)).value_or(1);
    if (nodes <= 1) continue;
    throw Error("--peers would test this node alone: the launch has one rank (" +
                std::string(launcher.size) + "), but the job has " + std::to_string(nodes) +
                " nodes (" + name +
                "). Start one ib-detect on each node, or leave out --peers to check only this one");
  }
}

std::size_t read_count(const Environment& env, const std::string& name, std::size_t least,
                       std::size_t most) {
  const std::string text(trim(env(name)));
  const auto value = leading_number(text);
  if (!value || !std::ranges::all_of(text, is_digit) || *value < least || *value > most) {
    throw Error(name + " must be a whole number from " + std::to_string(least) + " to " +
                std::to_string(most) + ", not '" + printable(excerpt(text)) + "'");
  }
  return *value;
}

std::string values_of(const Environment& env, const char* names) {
  std::string values;
  for (const std::string& name : split(names, " ")) {
    if (const std::string value = env(name); !value.empty()) values += " " + name + "=" + value;
  }
  return values;
}

/// Appends the names that "gpu[01-03,7]-ib" stands for.
void expand(const std::string& pattern, Strings& names) {
  Strings heads = {""};
  std::string_view rest = pattern;
  while (rest.contains('[')) {
    const std::string text(rest.substr(0, rest.find('[')));
    const std::string_view ranges = after(rest, "[");
    Strings longer;
    for (const std::string& head : heads) {
      for (const std::string& range : split(ranges.substr(0, ranges.find(']')), ",")) {
        const std::size_t width = std::min(range.find('-'), range.size());
        const std::uint64_t first = leading_number(range).value_or(0);
        const std::uint64_t last = leading_number(after(range, "-")).value_or(first);
        for (auto i = first; i <= last && names.size() + longer.size() < most_ranks; ++i) {
          const std::string digits = std::to_string(i);
          longer.push_back(head + text + std::string(width - std::min(width, digits.size()), '0') +
                           digits);
        }
      }
    }
    heads = std::move(longer);
    rest = after(ranges, "]");
  }
  for (const std::string& head : heads) names.push_back(as_node_name(head + std::string(rest)));
}

Strings expand_list(const std::string& list) {
  Strings names;
  std::string pattern;
  bool in_brackets = false;
  for (const char c : list + ",") {
    in_brackets = c == '[' || (in_brackets && c != ']');
    if (c != ',' || in_brackets) {
      pattern += c;
    } else if (!pattern.empty()) {
      expand(pattern, names);
      pattern.clear();
    }
  }
  return names;
}

}  // namespace

Launch read_launch(const Environment& env, const std::string& host_name,
                   const std::string& boot_id) {
  const Launcher* launcher = innermost(env);
  if (launcher == nullptr) throw_no_launcher(env);
  Launch launch;
  launch.size = read_count(env, launcher->size, 1, most_ranks);
  launch.rank = read_count(env, launcher->rank, 0, launch.size - 1);
  if (launch.size == 1) require_job_of_one_node(env, *launcher);
  launch.machine = or_else(boot_id, host_name);

  launch.identity = or_else(values_of(env, launcher->identity), values_of(env, surrounding_job));
  launch.identity += " size=" + std::to_string(launch.size);
  // Every torchrun on a single node has the same address, port and run id by default.
  const bool is_exported = launcher == &plain || launcher == &pods;
  const std::string master =
      lower(or_else(launcher == &pods ? env("PET_MASTER_ADDR") : "", env("MASTER_ADDR")));
  if (is_exported && (master == "localhost" || master == "::1" || master.starts_with("127."))) {
    launch.identity += " on " + launch.machine;
  }

  // An MPI launcher may copy the first node's SLURMD_NODENAME to the others.
  const bool slurm_names_it = in_slurm_step(env) && (launcher == &slurm || is_exported);
  const std::string short_name =
      parse_address(host_name) ? host_name : host_name.substr(0, host_name.find('.'));
  launch.node = as_node_name(or_else(slurm_names_it ? env("SLURMD_NODENAME") : "", short_name));
  // Under `srun --pty` only task 0 gets what the user types, so the others' nodes are not to blame.
  if (launcher == &slurm && env("SLURM_PTY_PORT").empty()) {
    launch.slurm_nodes = env("SLURM_STEP_NODELIST");
    launch.slurm_counts = env("SLURM_STEP_TASKS_PER_NODE");
  }
  return launch;
}

std::map<std::string, std::size_t> expected_ranks(const Launch& launch) {
  const Strings names = expand_list(launch.slurm_nodes);
  std::map<std::string, std::size_t> expected;
  auto name = names.begin();
  for (const std::string& run : split(launch.slurm_counts, ",")) {  // "8(x3),4"
    for (auto left = leading_number(after(run, "(x")).value_or(1); left > 0; --left) {
      if (name == names.end()) return {};
      expected[*name++] = leading_number(run).value_or(0);
    }
  }
  return expected;
}

std::string as_node_name(std::string_view text) {
  std::string name(text.substr(0, 255));
  const auto foreign = [](char c) { return !is_letter(c) && !is_digit(c) && c != '-' && c != '.'; };
  std::ranges::replace_if(name, foreign, '_');
  return or_else(name, "_");
}

std::string name_ranks(const std::vector<std::size_t>& ranks) {
  Strings runs;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    runs.push_back(std::to_string(ranks[first]) +
                   (last > first ? "-" + std::to_string(ranks[last]) : ""));
  }
  return (ranks.size() == 1 ? "rank " : "ranks ") + name_some(runs);
}

}  // namespace ibdetect::fabric
