// What a rank reads from its launcher, and from the other ranks.

#include <gmock/gmock.h>

#include <filesystem>

#include "fabric/folder.h"
#include "fabric/roster.h"
#include "fabric/stop.h"
#include "ibdetect/detect.h"

namespace ibdetect::fabric {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// `variables` is "NAME=value NAME=value"; the last setting of a name wins.
Launch launch_with(const std::string& variables, const std::string& machine = "boot") {
  std::map<std::string, std::string> values;
  for (const std::string& setting : split(variables, " ")) {
    values[setting.substr(0, setting.find('='))] = after(setting, "=");
  }
  return read_launch([&](const std::string& name) { return values[name]; }, "host.example.org",
                     machine);
}

std::string place(const std::string& variables) {
  const Launch launch = launch_with(variables);
  return std::to_string(launch.rank) + "/" + std::to_string(launch.size) + " " + launch.node;
}

const std::string batch = "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=16 SLURMD_NODENAME=gpu1 ";
const std::string step = batch + "SLURM_STEP_ID=0 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4 ";

TEST(Launch, ReadsTheInnermostLauncher) {
  EXPECT_EQ(place(step), "3/4 gpu1");
  EXPECT_EQ(place(step + "RANK=0 WORLD_SIZE=32"), "3/4 gpu1");
  EXPECT_EQ(place(step + "RANK=25 WORLD_SIZE=32 TORCHELASTIC_RUN_ID=none"), "25/32 gpu1");
  EXPECT_EQ(place(step + "OMPI_COMM_WORLD_RANK=9 OMPI_COMM_WORLD_SIZE=16"), "9/16 host");
  EXPECT_EQ(place(step + "PMI_RANK=9 PMI_SIZE=16"), "9/16 host");
  EXPECT_EQ(place(step + "PMI_RANK=3 PMI_SIZE=4 PMI_JOBID=7.0"), "3/4 gpu1");
  EXPECT_EQ(place(step + "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 RANK=1 WORLD_SIZE=2"), "1/2 gpu1");
  EXPECT_EQ(place(batch + "RANK=1 WORLD_SIZE=2"), "1/2 host");
}

TEST(Launch, IgnoresTheRankThatABatchScriptExported) {
  for (const std::string size : {"1", "4", "32"}) {
    const std::string exports = "RANK=0 LOCAL_RANK=0 WORLD_SIZE=" + size + " ";
    EXPECT_EQ(place(step + exports), "3/4 gpu1");
    EXPECT_EQ(launch_with(step + exports + "SLURM_PROCID=0").identity,
              launch_with(step + exports).identity);
    EXPECT_EQ(place(batch + exports + "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4"), "2/4 host");
    EXPECT_EQ(place(batch + exports + "PMI_RANK=2 PMI_SIZE=4"), "2/4 host");
  }
  EXPECT_EQ(place(step + "PET_NODE_RANK=0 PET_NNODES=4"), "3/4 gpu1");
  EXPECT_EQ(place(step + "RANK=25 LOCAL_RANK=1 WORLD_SIZE=32 CROSS_RANK=3"), "25/32 gpu1");
}

const std::string trainer = "PET_NNODES=4 PET_NODE_RANK=2 PET_NPROC_PER_NODE=8 PET_MASTER_ADDR=a ";
const std::string pytorch_job = trainer + "RANK=2 WORLD_SIZE=32 MASTER_ADDR=a ";

TEST(Launch, CountsKubeflowsPodsUntilTorchrunHasStarted) {
  EXPECT_EQ(place(trainer), "2/4 host");
  EXPECT_EQ(place(pytorch_job), "2/4 host");
  EXPECT_EQ(place(pytorch_job + "RANK=17 LOCAL_RANK=1 TORCHELASTIC_RUN_ID=none"), "17/32 host");
  EXPECT_EQ(place(pytorch_job + "RANK=17 LOCAL_RANK=1"), "17/32 host");
  EXPECT_EQ(launch_with(trainer).identity, launch_with(trainer + "PET_NODE_RANK=0", "b").identity);
  EXPECT_NE(launch_with(trainer).identity, launch_with(trainer + "PET_MASTER_ADDR=b").identity);
}

TEST(Launch, LeavesAnElasticJobToTorchrun) {
  for (const std::string& variables : {std::string(), pytorch_job}) {
    EXPECT_THAT([&] { launch_with(variables + "PET_NNODES=2:4"); },
                testing::ThrowsMessage<Error>(HasSubstr("torchrun --no-python")));
  }
  EXPECT_EQ(place("PET_NNODES=2:4 RANK=9 WORLD_SIZE=24 TORCHELASTIC_RUN_ID=a"), "9/24 host");
  EXPECT_EQ(place(pytorch_job + "PET_NNODES=2:4 PET_NPROC_PER_NODE=auto WORLD_SIZE=4"), "2/4 host");
}

TEST(Launch, RefusesOneRankInAJobOfMoreNodes) {
  for (const std::string& alone :
       {step + "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 ", std::string("PMI_RANK=0 PMI_SIZE=1 "),
        std::string("OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 "),
        std::string("RANK=0 WORLD_SIZE=1 "), step + "RANK=0 WORLD_SIZE=1 TORCHELASTIC_RUN_ID=a "}) {
    for (const std::string nodes :
         {"SLURM_JOB_NUM_NODES", "PET_NNODES", "PBS_NUM_NODES", "FLUX_JOB_NNODES"}) {
      EXPECT_EQ(launch_with(alone + nodes + "=1").size, 1U);
      EXPECT_THAT([&] { launch_with(alone + nodes + "=3"); },
                  testing::ThrowsMessage<Error>(HasSubstr("the job has 3 nodes (" + nodes)));
    }
  }
  EXPECT_EQ(place("OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 RANK=1 WORLD_SIZE=2"), "1/2 host");
}

TEST(Launch, RefusesWhatIsNotARank) {
  for (const std::string& variables :
       {std::string(), batch, step + "SLURM_STEP_ID=4294967290", std::string("RANK=0")}) {
    EXPECT_THAT([&] { launch_with(variables); },
                testing::ThrowsMessage<Error>(HasSubstr("needs a launcher")));
  }
  for (const char* variables :
       {"RANK=2 WORLD_SIZE=2", "RANK=-1 WORLD_SIZE=2", "RANK=0 WORLD_SIZE=0",
        "RANK=1x WORLD_SIZE=2", "RANK=0 WORLD_SIZE=1000001"}) {
    EXPECT_THAT([&] { launch_with(variables); },
                testing::ThrowsMessage<Error>(HasSubstr("must be a whole number")));
  }
}

TEST(Launch, HasOneIdentityForAllItsRanksAndAnotherForEachLaunch) {
  const auto id = [](const std::string& variables, const std::string& machine = "boot") {
    return launch_with(variables, machine).identity;
  };
  EXPECT_EQ(id(step), id(step + "SLURM_PROCID=1 SLURMD_NODENAME=gpu2", "other"));
  EXPECT_NE(id(step), id(step + "SLURM_STEP_ID=1"));
  // mpirun starts its own node's ranks itself, and the others through srun or ssh.
  const std::string mpi = "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=5 ";
  EXPECT_EQ(id(batch + mpi), id(step + mpi));
  EXPECT_EQ(id(batch + mpi), id(mpi));
  EXPECT_NE(id(batch + "PMI_RANK=0 PMI_SIZE=2"), id("PMI_RANK=0 PMI_SIZE=2 SLURM_JOB_ID=8"));
  const std::string torch = "RANK=0 WORLD_SIZE=2 MASTER_PORT=29500 MASTER_ADDR=";
  EXPECT_EQ(id(torch + "gpu1"), id(torch + "gpu1", "other"));
  EXPECT_NE(id(torch + "127.0.0.1"), id(torch + "127.0.0.1", "other"));
}

TEST(Launch, ReadsSlurmsListsOfNodesAndTasks) {
  EXPECT_THAT(expected_ranks(launch_with(step + "SLURM_STEP_NODELIST=a[09-10,7],b,r[1-2]n[3]x "
                                                "SLURM_STEP_TASKS_PER_NODE=8(x3),2,1(x2)")),
              ElementsAre(Pair("a09", 8), Pair("a10", 8), Pair("a7", 8), Pair("b", 2),
                          Pair("r1n3x", 1), Pair("r2n3x", 1)));
}

FabricFacts unfit(const Roster& roster, const Launch& launch = {}) {
  try {
    require_fit(roster, launch, "in time");
  } catch (const Stop& stop) {
    return stop.facts;
  }
  return {};
}

Member on(const std::string& node, bool uses_rdma = true) {
  return {"signed", {{node, node, {Endpoint()}}, {}, uses_rdma}};
}

TEST(Roster, NamesTheNodeOfAMissingRankWhereSlurmSaysWhichItIs) {
  const Launch launch =
      launch_with(step + "SLURM_STEP_NODELIST=gpu[1-3] SLURM_STEP_TASKS_PER_NODE=1,2,1");
  const FabricFacts facts = unfit({on("gpu1"), on("gpu2"), {}, on("gpu3")}, launch);
  EXPECT_EQ(facts.cause, "rank 2 on gpu2 did not come in time");
  EXPECT_THAT(facts.nodes_at_fault, ElementsAre("gpu2"));
  // A folder that is local to each node is not the fault of all the others.
  EXPECT_THAT(unfit({on("gpu1"), {}, {}, {}}, launch).nodes_at_fault, IsEmpty());
}

TEST(Roster, NeverMixesTcpWithRdma) {
  const FabricFacts facts = unfit({on("a"), on("b", false), on("c")});
  EXPECT_EQ(facts.fault, FabricFault::mixed_transports);
  EXPECT_THAT(facts.nodes_at_fault, ElementsAre("b"));
  EXPECT_EQ(unfit({on("a", false), on("b", false)}).fault, FabricFault::none);
}

TEST(Roster, SharesATestOnlyBetweenRanksWithTheSameEndpoints) {
  Member narrowed = on("a");
  narrowed.hello.node.endpoints[0].place.device = "mlx5_1";
  const Seating seating = seat({on("a"), on("b"), on("a"), on("b"), narrowed});
  EXPECT_THAT(seating.testers, ElementsAre(0, 1, 4));
  EXPECT_THAT(seating.node_of, ElementsAre(0, 1, 0, 1, 2));
}

TEST(Verdict, IsTheFirstThatAnyRankProposes) {
  FabricRequest request;
  request.timeout = 60;
  const Rank leader(request, launch_with("RANK=0 WORLD_SIZE=2"));
  const Rank follower(request, launch_with("RANK=1 WORLD_SIZE=2"));
  const FabricFacts start;
  const FabricFacts stop = failure(FabricFault::rank_lost, "gave up");
  for (const auto& [first, second] : {std::pair(start, stop), std::pair(stop, start)}) {
    const std::string meeting = testing::TempDir() + leader.token;
    std::filesystem::create_directories(meeting + "/in");
    EXPECT_EQ(decide(leader, meeting, first).fault, first.fault);
    EXPECT_EQ(decide(follower, meeting, second).fault, first.fault);
    std::filesystem::remove_all(meeting);
  }
}

TEST(Messages, KeepWhatAPeerWritesAsPlainText) {
  const auto hello = decode<Hello>(encode(Hello{{"a;$(id)", "", {}}, "\x1b[2J\nx", true}), "file");
  EXPECT_EQ(hello.node.name, "a___id_");
  EXPECT_EQ(hello.failure, "\\x1b[2J\\x0ax");
}

TEST(Messages, AreRefusedWhenCutShortOrOfAnotherShape) {
  const std::string whole = encode(on("a").hello);
  Strings damaged = {"[]", std::string(100000, '['), encode(Hello()), encode(Reply()),
                     replace_all(whole, "\"link\":0", "\"link\":9")};
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
    damaged.push_back(whole.substr(0, size));
  }
  for (const std::string& text : damaged) {
    EXPECT_THAT([&] { decode<Hello>(text, "file"); },
                testing::ThrowsMessage<Stop>(HasSubstr("file is damaged")));
  }
}

}  // namespace
}  // namespace ibdetect::fabric
