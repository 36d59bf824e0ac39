// What `env` and `run` give a job.
#include <gmock/gmock.h>

#include "fake_machine.h"
#include "job/plan.h"

namespace ibdetect {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* ibverbs_symbol = "_ZN4gloo9transport7ibverbs12CreateDeviceERKNS1_4attrE";

class Jobs : public testing::Test {
 public:
  Jobs() {
    machine.add_program("/usr/bin/python3", "");
    machine.files["/usr/lib/python3/dist-packages/torch/__init__.py"] = "";
    set_pytorch(ibverbs_symbol);
    machine.set_devinfo(roce("a", 3) + roce("b", 5));
    options.require = {Check::pytorch};
  }

  static std::string roce(const std::string& name, int index) {
    return device_text(name) +
           roce_port(1, {{0, "fe80::1, RoCE v1"}, {index, "::ffff:192.0.2.1, RoCE v2"}});
  }
  void set_pytorch(const std::string& symbols) {
    machine.files["/usr/lib/python3/dist-packages/torch/lib/libtorch_cpu.so"] = symbols;
  }
  /// Plans the job, and changes the machine's variables as `eval` would.
  JobPlan start() {
    const Examination seen = machine.examine(options, purpose, command);
    codes = codes_of(seen.report);
    JobPlan plan = plan_job(seen);
    for (const auto& [name, value] : plan.variables) {
      machine.variables.erase(name);
      if (value) machine.variables[name] = *value;
    }
    return plan;
  }
  /// "transport device index" after start(), with "-" for what is unset.
  std::string pytorch_gets() {
    start();
    Strings values;
    for (const char* name : {variable::transport, variable::device, variable::gid_index})
      values.push_back(!machine.variables.contains(name) ? "-" : machine.variables[name]);
    return join(values, " ");
  }
  void run(const Strings& words) {
    purpose = Purpose::run;
    command = words;
    options.require = {Check::port};
  }
  /// As `run --peers` leaves the variables.
  void prove(const std::string& device, const std::string& index) {
    machine.facts["hostname"] = machine.variables[variable::proved_on] = "node1";
    machine.variables[variable::selected_device] = device;
    machine.variables[variable::selected_port] = "1";
    machine.variables[variable::selected_gid_index] = index;
  }

  FakeMachine machine;
  Options options;
  Purpose purpose = Purpose::env;
  Strings command;
  Strings codes;
};

TEST_F(Jobs, TheTransportIsLeftAloneUnlessAskedFor) {
  machine.variables[variable::interface] = "eth0";
  machine.variables[variable::lazy_init] = "1";
  run({"python3"});
  for (const Purpose asker : {Purpose::run, Purpose::env}) {
    purpose = asker;
    EXPECT_EQ(pytorch_gets(), "- a 3");
    EXPECT_EQ(machine.variables[variable::interface], "eth0");
    EXPECT_EQ(machine.variables[variable::lazy_init], "1");
    EXPECT_THAT(start().warnings, IsEmpty());
  }
}

TEST_F(Jobs, EachWayToAskGetsThePortAndTheWarningAndOutlivesAPlainRun) {
  EXPECT_THAT(start().warnings, ElementsAre(HasSubstr("Known faults")));
  run({"python3"});
  EXPECT_EQ(pytorch_gets(), "IBVERBS a 3");
  machine.variables = {{variable::transport, "IBVERBS"}};
  EXPECT_EQ(pytorch_gets(), "IBVERBS a 3");
  EXPECT_THAT(start().warnings, ElementsAre(HasSubstr("Known faults")));
}

TEST_F(Jobs, RequiringPytorchNeedsTheTransportAndAPort) {
  set_pytorch("ibv_get_device_list");
  EXPECT_EQ(pytorch_gets(), "- a 3");
  EXPECT_EQ(start().outcome, Status::fail);
  set_pytorch(ibverbs_symbol);
  machine.set_devinfo("", "No IB devices found\n", 255);
  EXPECT_EQ(pytorch_gets(), "- - -");
  EXPECT_EQ(start().outcome, Status::fail);
}

TEST_F(Jobs, TheUsersTransportIsKeptUnlessItIsKnownToFail) {
  machine.variables[variable::transport] = "TCP";
  machine.variables[variable::interface] = "eth0";
  EXPECT_EQ(pytorch_gets(), "TCP a 3");
  EXPECT_EQ(machine.variables[variable::interface], "eth0");
  machine.variables[variable::transport] = "IBVERBS";
  run({"python3"});
  EXPECT_EQ(start().outcome, Status::pass);
  set_pytorch("");
  EXPECT_EQ(start().outcome, Status::fail);
  EXPECT_THAT(start().obstacle, HasSubstr("unset GLOO_DEVICE_TRANSPORT"));
  run({});
  purpose = Purpose::env;
  EXPECT_EQ(start().outcome, Status::pass) << "env only guesses the job's Python";
  EXPECT_THAT(start().warnings, Contains(HasSubstr("unset GLOO_DEVICE_TRANSPORT")));
}

TEST_F(Jobs, ASpellingThatPytorchRejectsStopsTheJobWithTheRightOne) {
  run({"python3"});
  for (const auto& [given, fix] : {std::pair("ibverbs", "=IBVERBS"),
                                   {"IBVERBS\r", "=IBVERBS"},
                                   {"tcp_tls", "=TCP_TLS"},
                                   {"rdma", "set it to IBVERBS"}}) {
    machine.variables[variable::transport] = given;
    EXPECT_EQ(start().outcome, Status::fail) << given;
    EXPECT_THAT(start().obstacle, HasSubstr(fix));
  }
}

TEST_F(Jobs, ALaterRunOrEnvKeepsTheProvedPort) {
  prove("b", "5");
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  machine.variables[variable::nccl_devices] = "a";
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  options = {};
  options.mode = Mode::off;
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  machine.variables.erase(variable::nccl_devices);
  run({"python3"});
  machine.set_devinfo(roce("a", 3) + device_text("b") + "\tboard_id:\tOTHER\n" +
                      ib_port(1, "PORT_ACTIVE (4)", 10));
  prove("b", "0");
  machine.variables.erase(variable::gid_index);
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 0") << "it need not be on the main network";
}

TEST_F(Jobs, AProvedPortThatIsGoneStopsTheJob) {
  for (const std::string& devices : {roce("a", 3), roce("a", 3) + roce("b", 7)}) {
    prove("b", "5");
    machine.set_devinfo(devices);
    EXPECT_EQ(start().outcome, Status::fail);
    EXPECT_THAT(start().obstacle, HasSubstr("proved b:1, GID index 5"));
  }
}

TEST_F(Jobs, AnotherNodesProofDoesNotCount) {
  prove("b", "5");
  machine.facts["hostname"] = "node2";
  EXPECT_EQ(pytorch_gets(), "IBVERBS a 3");
  EXPECT_EQ(machine.variables.count(variable::proved_on), 0U);
}

TEST_F(Jobs, APresetNameGetsItsOwnGidAndStaysTheUsers) {
  machine.variables[variable::device] = "b";
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  machine.set_devinfo(roce("a", 3) + device_text("b") + roce_port(1, {}));
  EXPECT_EQ(pytorch_gets(), "IBVERBS b -");
  EXPECT_THAT(codes, Contains("gid-missing"));
  machine.variables[variable::device] = "eth0";
  EXPECT_EQ(start().outcome, Status::fail);
  EXPECT_THAT(codes, Contains("device-not-found"));
}

TEST_F(Jobs, APresetNameCountsItsWholeNetworkAndMayBeANode) {
  machine.add_kernel_device("b", 1);
  machine.variables[variable::device] = "uverbs1";
  options.min_ports = 2;
  EXPECT_EQ(pytorch_gets(), "IBVERBS uverbs1 5");
}

TEST_F(Jobs, APresetIndexIsWhatGetsChecked) {
  machine.variables[variable::gid_index] = "5";
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  machine.variables[variable::gid_index] = "0";
  EXPECT_THAT(start().warnings, Contains(HasSubstr("cannot cross a router")));
  for (const char* index : {"7", "three", "-1"}) {
    machine.variables[variable::gid_index] = index;
    EXPECT_EQ(start().outcome, Status::fail) << index;
  }
  machine.set_devinfo(device_text("ib") + ib_port(1));
  machine.variables[variable::gid_index] = "3";
  EXPECT_EQ(pytorch_gets(), "IBVERBS ib 3") << "InfiniBand runs with an empty entry";
}

TEST_F(Jobs, OurEarlierExportsNeverPassForTheUsers) {
  EXPECT_EQ(pytorch_gets(), "IBVERBS a 3");
  machine.set_devinfo(roce("b", 5));
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
  machine.set_devinfo(roce("c", 7));
  machine.variables.erase(variable::exported);
  EXPECT_EQ(pytorch_gets(), "IBVERBS c 7");
  machine.set_devinfo("", "No IB devices found\n", 255);
  EXPECT_EQ(pytorch_gets(), "IBVERBS - -");
}

TEST_F(Jobs, WhatBreaksTheTransportIsSetAsideAndLaterGivenBack) {
  machine.variables[variable::interface] = "eth0";
  machine.variables[variable::lazy_init] = "1";
  EXPECT_EQ(pytorch_gets(), "IBVERBS a 3");
  EXPECT_EQ(
      machine.variables.count(variable::interface) + machine.variables.count(variable::lazy_init),
      0U);
  machine.variables.erase(variable::transport);
  options.require = {Check::port};
  EXPECT_EQ(pytorch_gets(), "- a 3");
  EXPECT_EQ(machine.variables[variable::interface], "eth0");
  EXPECT_EQ(machine.variables[variable::lazy_init], "1");
}

TEST_F(Jobs, AnInterfaceThatNamesADeviceChoosesIt) {
  machine.variables[variable::interface] = "b";
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 5");
}

TEST_F(Jobs, PytorchGetsAPortOneOrDoesNotStart) {
  const std::string second = device_text("a") + ib_port(1, "PORT_DOWN (1)") + ib_port(2);
  machine.set_devinfo(second + device_text("b") + ib_port(1));
  EXPECT_EQ(pytorch_gets(), "IBVERBS b 0");
  machine.set_devinfo(second);
  EXPECT_EQ(start().outcome, Status::fail);
  EXPECT_THAT(codes, Contains("pytorch-port-unsupported"));
  EXPECT_THAT(start().warnings, Contains(HasSubstr("NCCL")));
  machine.variables.erase(variable::transport);
  options.require = {Check::port};
  EXPECT_EQ(start().outcome, Status::pass) << "on TCP the port's number does not matter";
}

TEST_F(Jobs, ModeOffKeepsEnvOnTcpAndDoesNotAffectRun) {
  options.mode = Mode::off;
  EXPECT_EQ(pytorch_gets(), "- - -");
  purpose = Purpose::run;
  EXPECT_EQ(pytorch_gets(), "IBVERBS a 3");
}

}  // namespace
}  // namespace ibdetect
