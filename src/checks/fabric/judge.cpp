
#include "checks/fabric/fabric.h"

namespace ibdetect {
namespace {

struct FabricAdvice {
  Code code;
  const char* fix;
};

FabricAdvice advice_for(FabricFault fault) {
  switch (fault) {
    case FabricFault::folder:
      return {code::peers_folder_unusable,
              "Give --peers a folder that exists, has room, and that every rank can write to."};
    case FabricFault::damaged_file:
      return {code::peers_file_damaged,
              "Start the job again. If this recurs, give --peers a folder on another file system."};
    case FabricFault::rank_missing:
      return {code::rank_missing,
              "Check that every rank was started, and that the folder is shared by all nodes. If "
              "ranks start far apart, raise --timeout."};
    case FabricFault::rank_lost:
      return {code::rank_lost,
              "See that rank's own output. If its node or the folder is slow, raise --timeout."};
    case FabricFault::rank_repeated:
      return {code::rank_repeated,
              "Give each process its own rank, and each job that runs at the same time its own "
              "MASTER_PORT or --peers folder."};
    case FabricFault::rank_failed:
      return {code::rank_failed, "See that rank's own output, which says what to do."};
    case FabricFault::mixed_transports:
      return {code::transports_differ, "Give every rank the same PyTorch and the same settings."};
    case FabricFault::no_network:
      return {code::no_common_network,
              "Give every node an address of one kind, and check that --device, --subnet and "
              "NCCL_IB_HCA leave it in the choice."};
    case FabricFault::duplicate_address:
      return {code::duplicate_address, "Give each node an address of its own."};
    case FabricFault::untested:
      return {code::fabric_untested,
              "Install ib-detect-traffic beside ib-detect on every node, and try it there with: "
              "ib-detect check --require traffic"};
    default:
      return {code::fabric_failed,
              "Check the cables, routes, VLANs and MTU between the nodes, and that nothing drops "
              "RoCE's UDP port 4791."};
  }
}

std::string exclusion_advice(const FabricFacts& fabric) {
  const std::size_t count = fabric.nodes_at_fault.size();
  // If every node failed, others from the same cluster are no more likely to work. A longer list
  // would fill the log of each rank, and the JSON report has it.
  constexpr std::size_t most_listed = 64;
  if (count == 0 || (count > 2 && count == fabric.nodes)) return {};
  if (count > most_listed) return " The JSON report lists the nodes, in nodes_at_fault.";
  return std::string(" To run without ") + (count == 1 ? "that node" : "those nodes") +
         ": srun --exclude=" + shell_word(join(fabric.nodes_at_fault, ","));
}

}  // namespace

Judgement judge_fabric(const Facts& facts, const Settings& /*settings*/) {
  Judgement judgement;
  const auto& meeting = facts.get<std::optional<FabricFacts>>();
  if (!meeting) {
    judgement.conclude(Status::unknown, code::peers_needed, "no other rank was met",
                       "Start every rank with: ib-detect run --peers SHARED_FOLDER -- COMMAND");
    return judgement;
  }
  const FabricFacts& fabric = *meeting;
  if (fabric.agreed) {
    const std::string where =
        fabric.nodes == 1 ? "within one node" : "between " + count_of(fabric.nodes, "node");
    judgement.summary = count_of(fabric.ranks, "rank") + " chose " + fabric.network +
                        ", and RDMA writes crossed " + where + ", in " +
                        count_of(fabric.rounds, "round");
  } else {
    const FabricAdvice advice = advice_for(fabric.fault);
    judgement.conclude(fabric.fault == FabricFault::untested ? Status::unknown : Status::fail,
                       advice.code, fabric.cause, advice.fix + exclusion_advice(fabric));
  }
  for (const std::string& cause : fabric.passed_over) {
    judgement.note(fabric.agreed ? Severity::warning : Severity::info, code::network_passed_over,
                   cause, "Have that network repaired, or leave it out with --device or --subnet.");
  }
  return judgement;
}

}  // namespace ibdetect
