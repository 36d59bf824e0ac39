#include <gmock/gmock.h>

#include "fake_machine.h"

namespace ibdetect {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class DeviceCheck : public testing::Test {
 public:
  /// The one finding of a failed check.
  Finding cause() {
    const Report report = machine.report();
    EXPECT_EQ(report.status(Check::device), Status::fail);
    EXPECT_EQ(report.findings.size(), 1U) << join(codes_of(report), " ");
    return report.findings.at(0);
  }

  FakeMachine machine;
};

TEST_F(DeviceCheck, NoHardwareIsOnlyANoteThatPointsToModeOn) {
  EXPECT_EQ(cause().code, "no-device");
  EXPECT_EQ(cause().severity, Severity::info);
  EXPECT_THAT(machine.report().reason, HasSubstr("mode on or IBDETECT_TARGET"));
}

TEST_F(DeviceCheck, EfaAndIwarpAreNotForGloo) {
  machine.set_devinfo(device_text("rdmap0s6") + "\tvendor_id:\t0x1d0f\n" + ib_port(1) +
                      device_text("siw0", "iWARP (1)") + roce_port(1, {}));
  EXPECT_EQ(cause().message, "Gloo cannot drive rdmap0s6 (efa), siw0 (iwarp)");
  EXPECT_EQ(selection_of(machine.report()), "-");
}

TEST_F(DeviceCheck, ANameDoesNotMakeADeviceEfa) {
  machine.set_devinfo(device_text("efa_lab") + roce_port(1, {{1, "::ffff:192.0.2.1, RoCE v2"}}));
  EXPECT_EQ(selection_of(machine.report()), "efa_lab:1:1");
}

TEST_F(DeviceCheck, WordsInAPathDoNotMeanThatThereIsNoDevice) {
  machine.set_devinfo("", "/opt/not implemented/No IB devices/tool: cannot open a library\n", 127);
  EXPECT_EQ(machine.report().status(Check::device), Status::unknown);
}

TEST_F(DeviceCheck, AMissingConfigFolderMeansMissingProviders) {
  machine.set_devinfo(
      "", "libibverbs: Warning: couldn't open config directory '/etc/x'.\nNo IB devices found\n",
      255);
  EXPECT_EQ(cause().code, "provider-missing");
}

TEST_F(DeviceCheck, TheSameSilenceHasDifferentCauses) {
  machine.add_kernel_device("mlx5_0", 0);
  EXPECT_EQ(cause().code, "provider-missing");
  EXPECT_EQ(cause().fix, "sudo apt-get install ibverbs-providers");
  machine.denied.insert("/dev/infiniband/uverbs0");
  EXPECT_EQ(cause().code, "device-permission");
  machine.denied.clear();
  machine.remove("/dev/infiniband");
  EXPECT_EQ(cause().code, "device-node-missing");
  machine.remove("/sys/class/infiniband_verbs");
  EXPECT_EQ(cause().fix, "sudo modprobe ib_uverbs");
}

TEST_F(DeviceCheck, AnInstalledProviderIsNotOfferedAgain) {
  machine.add_kernel_device("mlx5_0", 0);
  machine.files["/usr/lib/libibverbs/libmlx5-rdmav34.so"] = "";
  EXPECT_EQ(cause().code, "device-not-listed");
  EXPECT_THAT(cause().message, HasSubstr("comes or goes"));
  machine.files["/sys/module/ib_core/parameters/netns_mode"] = "N\n";
  EXPECT_THAT(cause().message, HasSubstr("another network namespace"));
  EXPECT_THAT(cause().fix, HasSubstr("rdma system show"));
}

TEST_F(DeviceCheck, ADeviceThatVanishedNeedsNoModuleOrPackage) {
  machine.links["/sys/class/infiniband/mlx5_0"] = "/sys/devices/gone";
  EXPECT_EQ(cause().code, "device-not-listed");
}

TEST_F(DeviceCheck, ADeviceWithoutVerbsBesideOthersIsNoFault) {
  machine.add_kernel_device("mlx5_0", 0);
  machine.set_devinfo(device_text("mlx5_0") + ib_port(1));
  machine.files["/sys/class/infiniband/smi0/node_type"] = "1: CA\n";
  EXPECT_THAT(codes_of(machine.report()), IsEmpty());
}

TEST_F(DeviceCheck, ADriverThatRefusesAnAccessibleNodeIsNamed) {
  machine.add_kernel_device("mlx5_0", 0);
  machine.set_devinfo("", "Failed to open device\n", 1);
  EXPECT_EQ(cause().code, "device-open-failed");
}

TEST_F(DeviceCheck, AProviderOfAnotherReleaseIsAMismatch) {
  machine.add_kernel_device("ibp1s0", 0);
  machine.set_devinfo("",
                      "libibverbs: Warning: couldn't load driver 'libmlx5-rdmav34.so': No such "
                      "file\nNo IB devices found\n",
                      255);
  EXPECT_EQ(cause().code, "provider-missing");
  machine.files["/usr/lib/libibverbs/libmlx5-rdmav57.so"] = "";
  EXPECT_EQ(cause().code, "provider-mismatch");
  EXPECT_THAT(cause().message, HasSubstr("installed: libmlx5-rdmav57.so"));
}

TEST_F(DeviceCheck, AKernelAbiWarningNeedsNoSysfs) {
  machine.set_devinfo(
      "",
      "libibverbs: Warning: Driver x does not support the kernel ABI of 6 (supports 1 to 1) for "
      "device /sys/class/infiniband/x0\nNo IB devices found\n",
      255);
  EXPECT_EQ(cause().code, "provider-mismatch");
}

TEST_F(DeviceCheck, AWarningAboutAbsentHardwareIsNoise) {
  machine.add_kernel_device("mlx5_0", 0);
  machine.set_devinfo(
      device_text("mlx5_0") + ib_port(1),
      "libibverbs: Warning: couldn't load driver 'libcxgb4-rdmav34.so': No such file\n");
  EXPECT_TRUE(machine.report().enabled);
  EXPECT_THAT(codes_of(machine.report()), IsEmpty());
}

TEST_F(DeviceCheck, NodesPartlyPassedInWarnWithTheLaunchersSetting) {
  machine.add_kernel_device("mlx5_0", 0);
  machine.add_kernel_device("mlx5_1", 1);
  machine.remove("/dev/infiniband/uverbs0");
  machine.set_devinfo(device_text("mlx5_1") + ib_port(1));
  machine.files["/.dockerenv"] = "";
  EXPECT_TRUE(machine.report().passed(Check::port));
  EXPECT_THAT(codes_of(machine.report()), ElementsAre("device-node-missing"));
  EXPECT_THAT(machine.report().findings.at(0).fix, HasSubstr("--device=/dev/infiniband"));
  machine.variables["KUBERNETES_SERVICE_HOST"] = "192.0.2.1";
  EXPECT_THAT(machine.report().findings.at(0).fix, HasSubstr("resources.limits"));
}

TEST_F(DeviceCheck, AnAdapterWithNoDriverNamesTheModule) {
  machine.add_pci_device("pci0000:00/0000:00:1f.6", "0x8086", "0x020000");
  EXPECT_EQ(cause().code, "no-device");
  machine.add_pci_device("pci0000:00/0000:3b:00.0", "0x15b3", "0x020700");
  EXPECT_EQ(cause().code, "driver-missing");
  EXPECT_EQ(cause().fix, "sudo modprobe mlx5_ib");
}

TEST_F(DeviceCheck, TheSecondCardOfABondIsNoFault) {
  machine.set_devinfo(device_text("mlx5_bond_0") +
                      roce_port(1, {{3, "::ffff:192.0.2.1, RoCE v2"}}));
  machine.add_pci_device("pci0000:00/0000:3b:00.1", "0x15b3", "0x020000");
  machine.links["/sys/devices/pci0000:00/0000:3b:00.1/driver"] = "/sys/bus/pci/drivers/mlx5_core";
  machine.files["/sys/module/mlx5_ib/refcnt"] = "0";
  EXPECT_THAT(codes_of(machine.report()), IsEmpty());
}

TEST_F(DeviceCheck, HardwareWithNoLibraryIsSaidLoudly) {
  machine.add_kernel_device("mlx5_0", 0);
  machine.remove("/usr/lib/");
  machine.remove("/usr/bin/ibv_devinfo");
  const Report report = machine.report();
  EXPECT_EQ(finding_of(report, "hardware-unused").severity, Severity::error);
  EXPECT_THAT(report.reason, HasSubstr("HAS RDMA hardware (mlx5_0)"));
}

TEST_F(DeviceCheck, AMissingToolIsUnknownWhereTheKernelHasADevice) {
  machine.remove("/usr/bin/ibv_devinfo");
  EXPECT_EQ(cause().code, "devinfo-missing");
  machine.add_kernel_device("mlx5_0", 0);
  EXPECT_EQ(machine.report().outcome, Status::unknown);
}

TEST_F(DeviceCheck, TheLoadersOtherLibraryIsNamed) {
  machine.set_devinfo(device_text("mlx5_0") + ib_port(1));
  machine.files["/opt/ofed/lib/libibverbs.so.1"] = "\177ELF";
  machine.variables = {
      {"PATH", "/usr/bin"}, {"CMAKE_PREFIX_PATH", "/usr"}, {"LD_LIBRARY_PATH", "/opt/ofed/lib"}};
  EXPECT_THAT(codes_of(machine.report()), Contains("library-shadowed"));
  EXPECT_THAT(machine.report().findings.at(0).message,
              HasSubstr("takes /opt/ofed/lib/libibverbs.so.1"));
}

TEST_F(DeviceCheck, EachFixIsTheDistributionsCommand) {
  machine.remove("/usr/include");
  const std::map<std::string, std::string> commands = {
      {"ID=ubuntu\r\nID_LIKE=debian\r\n", "sudo apt-get install libibverbs-dev"},
      {"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n", "sudo dnf install rdma-core-devel"},
      {"ID='opensuse-leap'\n", "sudo zypper install rdma-core-devel"},
      {"ID=gentoo\n", "Install rdma-core's headers"}};
  for (const auto& [release, command] : commands) {
    machine.files["/etc/os-release"] = release;
    EXPECT_EQ(finding_of(machine.report(), "header-missing").fix, command);
  }
  machine.variables["CONDA_PREFIX"] = "/opt/conda";
  EXPECT_EQ(finding_of(machine.report(), "header-missing").fix,
            "conda install -c conda-forge rdma-core");
}

TEST_F(DeviceCheck, AMissingToolIsUnknownWhereSysfsIsClosed) {
  machine.remove("/usr/bin/ibv_devinfo");
  machine.denied.insert("/sys/class/infiniband");
  EXPECT_EQ(machine.report().status(Check::device), Status::unknown);
}

}  // namespace
}  // namespace ibdetect
