#include "snapshot/record/redaction.h"

#include <gmock/gmock.h>

#include <random>

#include "fake_machine.h"
#include "snapshot/file.h"
#include "snapshot/record/record.h"
#include "snapshot/replay.h"

namespace ibdetect {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string redacted_line(std::string_view text) {
  const Words none;
  return TextRedactor(none).line(text);
}

Address address_of(std::string_view text) { return parse_address(text).value_or(Address{}); }

TEST(Redaction, KeepsWhatABugReportNeeds) {
  for (const char* text : {
           "/usr/lib/x86_64-linux-gnu/libibverbs.so.1.14.44.0",
           "/usr/local/cuda-12.4/lib64:/opt/rocm-6.1.2::/usr/lib/python3.11/site-packages",
           "/sys/devices/pci0000:10/0000:10:01.0/infiniband/mlx5_bond_0/ports/1/gids/3",
           "enp5s0f1np1 rocep12s0 eth0.100 ib0 rxe0 uverbs12 gfx90a compute_90a 8.0;9.0+PTX",
           "/usr/bin/ld: undefined reference to `ibv_reg_mr@IBVERBS_1.1'",
           "libibverbs: Warning: couldn't load driver 'libmlx5-rdmav34.so': Permission denied",
       }) {
    EXPECT_EQ(redacted_line(text), text);
  }
}

TEST(Redaction, ReplacesTheRestAlikeEverywhere) {
  EXPECT_EQ(redacted_line("/scratch/apollo/lib:/scratch/gemini/apollo"),
            "/scratch/x1x/lib:/scratch/x2x/x1x");
  EXPECT_EQ(redacted_line("/mnt/gpu-17/node7/4821337/max/caf\xc3\xa9"),
            "/mnt/gpu-x1x/x2x/x3x/x4x/x5x");
  EXPECT_EQ(redacted_line("gcc -DPORT=open.port! '-D' 'ID=123' --pin=123 -m32"),
            "gcc -Dx1x '-D' 'x2x' --x3x=x4x -m32");
  EXPECT_EQ(redacted_line("at 0c:42:a1:17:5b:6e, enx0c42a1175b6e"), "at x1x, x2x");
  EXPECT_EQ(redacted_line("/net/10.9.8.7/opt ::ffff:10.9.8.7 to 10.9.8.7:80."),
            "/net/10.18.85.85/opt ::ffff:10.18.85.85 to 10.18.85.85:80.");
}

TEST(Redaction, AnAddressKeepsItsClassAndItsNeighbours) {
  const Strings classes = {"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16",
                           "0.0.0.0/0",  "fe80::/64",     "fd00::/8",       "2000::/3"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<Address> addresses;
  for (const std::string& text : classes) {
    const Subnet subnet = parse_subnet(text).value_or(Subnet{});
    for (int count = 0; count < 8; ++count) {
      Address address = count == 0 ? subnet.base : addresses.back();
      for (auto at = random() % 16; at < 16; ++at) {
        if (std::cmp_greater_equal(at * 8, subnet.bits))
          address.at(at) = static_cast<std::uint8_t>(random());
      }
      addresses.push_back(address);
    }
  }
  AddressMask mask;
  for (const Address& a : addresses) {
    for (const std::string& text : classes) {
      const Subnet subnet = parse_subnet(text).value_or(Subnet{});
      EXPECT_EQ(subnet.holds(mask(a)), subnet.holds(a)) << format_address(a) << " in " << text;
    }
    const Address& b = addresses[random() % addresses.size()];
    for (int bits = 0; bits <= 128; ++bits)
      ASSERT_EQ(subnet_of(mask(a), bits).holds(mask(b)), subnet_of(a, bits).holds(b));
  }
}

TEST(Redaction, AStandInSaysNothingOfTheRealAddress) {
  EXPECT_EQ(AddressMask()(address_of("10.1.2.3")), AddressMask()(address_of("10.200.99.17")));
  EXPECT_EQ(AddressMask()(address_of("fe80::1:2")),
            AddressMask()(address_of("fe80::c42:a103:0:7")));
}

TEST(Redaction, RoutesFollowTheirAddresses) {
  Recording recording;
  auto& texts = recording.answers_to(Query::text);
  recording.answers_to(Query::env)["A"] = {Outcome::ok, "10.20.30.40 2a01:4f8:10::7"};
  texts["/proc/net/route"] = {Outcome::ok,
                              "apollo\t001E140A\t00000000\t0001\t0\t0\t1000\t00FFFFFF\t0\t0\t0\n"
                              "apollo\t00000000\t291E140A\t0003\t0\t0\t0\t00000000\t0\t0\t0\n"
                              "apollo\t001E140A\tcut"};
  const std::string none(32, '0');
  const std::string rest = " 40 " + none + " 00 " + none + " 00000100 00000001 00000000 00000001 ";
  texts["/proc/net/ipv6_route"] = {Outcome::ok,
                                   "2a0104f8001000000000000000000000" + rest + "  apollo"};
  const Words no_words;
  TextRedactor redactor(no_words);
  const Recording redacted = replace_private(recording, redactor);
  ReplayHost host(redacted);
  EXPECT_EQ(host.env("A"), "10.18.85.85 2001:db8:5555:5555:5555:5555:c612:5555");
  EXPECT_EQ(host.value("/proc/net/ipv6_route"), "20010db8555555550000000000000000" + rest + "x1x");
  EXPECT_EQ(host.value("/proc/net/route"),
            "x1x\t0055120A\t00000000\t0001\t0\t0\t1000\t00FFFFFF\t0\t0\t0   \n"
            "x1x\t00000000\t5455120A\t0003\t0\t0\t0\t00000000\t0\t0\t0   \n"
            "x1x\tx2x\tx3x");
}

TEST(Redaction, TheSamePortIsSelectedWhateverTheDevicesAreCalled) {
  FakeMachine machine;
  machine.set_devinfo(device_text("apollo") + ib_port(2) + device_text("mlx5_0") + ib_port(1));
  const Report report = replay(redact(record(machine, {})), "", {}).report;
  EXPECT_EQ(selection_of(report), report.devices.at(0).name + ":2:0");
  EXPECT_THAT(selection_of(report), Not(HasSubstr("apollo")));
}

TEST(Redaction, BoardsAndSwitchManagersAreStillKnown) {
  FakeMachine machine;
  machine.set_devinfo(device_text("mlx5_0") + "board_id: NVD0000000079\n" + ib_port(1) +
                      device_text("mlx5_1") + "board_id: MT_0000001121\n" + ib_port(1) +
                      device_text("mlx5_2") + "board_id: apollo\n" + ib_port(1));
  machine.files["/sys/class/infiniband/mlx5_2/device/vpd"] = "SN=apollo SMDL=SW_MNG";
  const Recording redacted = redact(record(machine, {}));
  EXPECT_THAT(format_snapshot(redacted), Not(HasSubstr("apollo")));
  EXPECT_EQ(replay(redacted, "", {}).report.status(Check::device), Status::fail);
}

TEST(Redaction, ALidShowsOnlyWhetherThereIsOne) {
  FakeMachine machine;
  machine.set_devinfo(device_text("mlx5_0") + ib_port(1, "PORT_INIT (2)") +
                      "sm_lid: 417\nport_lid: 65535\n");
  const Recording redacted = redact(record(machine, {}));
  EXPECT_THAT(redacted.runs.at("devinfo /usr/bin/ibv_devinfo").out,
              HasSubstr("sm_lid:\t\t1\nport_lid:\t\t65535\n"));
}

TEST(Redaction, AHostNameOfPublicWordsGoesUnlessTheProbesNeedIt) {
  FakeMachine machine;
  machine.facts["hostname"] = "gpu-node";
  machine.variables["CMAKE_PREFIX_PATH"] = "/mnt/GPU-node";
  EXPECT_EQ(ReplayHost(redact(record(machine, {}))).env("CMAKE_PREFIX_PATH"), "/mnt/redacted-host");
  machine.facts["hostname"] = "nvidia-smi";
  EXPECT_EQ(ReplayHost(redact(record(machine, {}))).system("hostname"), redacted_host);
}

TEST(Redaction, TheUsersNameGoesWhereverItIs) {
  for (const auto& [variable, value] :
       {std::pair("HOME", "/u/ada"), std::pair("HOME", "/home/ada/"), std::pair("HOME", "/ada"),
        std::pair("HOME", "/nfs/ada/home"), std::pair("USER", "ada"), std::pair("LOGNAME", "Ada"),
        std::pair("SUDO_USER", "ada.pascal")}) {
    FakeMachine machine;
    machine.variables[variable] = value;
    machine.facts["cwd"] = "/u/ada/src";
    machine.variables["CMAKE_PREFIX_PATH"] = "/scratch/ADA:/tmp/ada-build:/opt/ada1.2/libada";
    machine.set_devinfo(device_text("mlx5_0") + ib_port(1), "denied for user ada\n");
    EXPECT_THAT(lower(format_snapshot(redact(record(machine, {})))),
                Not(testing::ContainsRegex("(\\b|lib)ada")))
        << variable << "=" << value;
  }
}

TEST(Redaction, ANameThatTheProbesNeedCostsNoOtherItsAlias) {
  FakeMachine machine;
  machine.facts["hostname"] = "gpu-node";
  machine.variables["USER"] = "nvidia";
  machine.variables["HOME"] = "/u/nvidia";
  machine.variables["SUDO_USER"] = "ada";
  machine.variables["CMAKE_PREFIX_PATH"] = "/u/nvidia/opt:/mnt/gpu-node/ada";
  const Recording redacted = redact(record(machine, {}));
  ReplayHost host(redacted);
  EXPECT_THAT(host.env("USER"), testing::MatchesRegex("x[0-9]+x"));
  EXPECT_EQ(host.env("CMAKE_PREFIX_PATH"),
            "/u/" + host.env("USER") + "/opt:/mnt/redacted-host/" + host.env("SUDO_USER"));
}

TEST(Redaction, AProductThatIsNamedLikeTheUserKeepsItsName) {
  FakeMachine machine;
  machine.variables["USER"] = "ubuntu";
  machine.variables["HOME"] = "/u/ada";
  machine.files["/etc/os-release"] = "ID=ubuntu\n";
  machine.add_program("/usr/bin/nvidia-smi", "GPU-1, 00000000:0B:00.0, 550.1, 8.9, RTX 6000 Ada\n");
  const std::string text = format_snapshot(redact(record(machine, {})));
  EXPECT_THAT(text, HasSubstr("ID=ubuntu"));
  EXPECT_THAT(text, HasSubstr("RTX 6000 Ada"));
  EXPECT_THAT(text, Not(HasSubstr("/u/ada")));
}

/// A working machine with a secret wherever a probe can meet one.
class Planted {
 public:
  explicit Planted(unsigned seed) : random_(seed) {
    machine.facts["hostname"] = secret() + "." + secret() + ".org";
    machine.facts["cwd"] = folder();
    machine.facts["program"] = folder() + "/ib-detect";
    for (const char* variable : {"HOME", "CONDA_PREFIX", "CUDA_HOME", "ROCM_PATH", "VIRTUAL_ENV"})
      machine.variables[variable] = folder();
    for (const char* variable : {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "CPATH"})
      machine.variables[variable] += ":" + folder() + "::" + folder();
    plant_build();
    plant_hardware();
    plant_python();
  }

  /// Also fills in questions that no probe asks yet, and adds to what the tools said.
  Recording recorded() {
    Recording recording = record(machine, settings_);
    for (auto& answers : recording.answers)
      answers[folder() + " " + secret()] = {Outcome::ok, sentence() + "\n" + sentence()};
    recording.runs[sentence()] = {Ending::exited, 0, sentence(), sentence()};
    recording.settings[secret()] = sentence();
    for (auto& run : recording.runs) run.second.err += sentence() + "\n";
    return recording;
  }

  FakeMachine machine;
  Strings secrets;

 private:
  std::string drawn(std::string_view alphabet, std::size_t length) {
    std::string text;
    while (text.size() < length) text += alphabet[random_() % alphabet.size()];
    return text;
  }
  std::string noted(const std::string& text) { return secrets.emplace_back(text); }

  std::string word() { return noted(drawn("abcdefghijklmnopqrstuvwxyz", 9)); }
  std::string ipv4() {
    return "10." + noted("1" + drawn("0123456789", 2) + ".1" + drawn("0123456789", 2) + ".77");
  }
  std::string guid() {
    const auto group = [&] { return drawn("6789abcdef", 4); };
    return noted(group() + ":" + group()) + ":" + noted(group() + ":" + group());
  }

  /// Any secret that can be part of a path.
  std::string secret() {
    switch (random_() % 7) {
      case 0: return noted(drawn("123456789", 8));
      case 1: return noted(drawn("0123456789abcdef", 12));
      case 2: return "lib" + word() + "_" + word() + "-1.2";
      case 3: return noted("\xd0\xb6" + drawn("ABCDEFGH", 5) + "\xe9");
      case 4: return ipv4();
      case 5: return noted(drawn("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", 20));
      default: return word();
    }
  }
  std::string folder() { return (random_() % 2 == 0 ? "/home/" : "/") + secret() + "/" + secret(); }
  std::string sentence() {
    std::string text;
    for (const std::string& part : {secret(), "fe80::" + guid(), guid(), folder(), ipv4()})
      text += part + drawn(" =,'([@\t", 1);
    return text;
  }

  void plant_build() {
    const std::string prefix = folder();
    const std::string token = "TOKEN=https://" + secret() + ":" + secret() + "@" + secret();
    machine.variables["CMAKE_PREFIX_PATH"] = prefix;
    machine.files[prefix + "/lib/libibverbs.so"] = "\177ELF\2\1\1\1" + noted(drawn("ghijklmn", 8));
    machine.files[prefix + "/include/infiniband/verbs.h"] = "";
    machine.files[prefix + "/lib/libgloo.so"] = "/* " + secret();
    machine.files[prefix + "/include/gloo/config.h"] =
        "#define GLOO_HAVE_TRANSPORT_IBVERBS 1 // " + word() + " " + secret() + "\n";
    (random_() % 2 == 0 ? machine.variables["CC"] : settings_.compiler) = "cc -D" + token;
    machine.add_program("/usr/bin/cc", "",
                        "COLLECT_GCC_OPTIONS='-D' '" + token + "'\n ld <scratch> -L" + prefix +
                            "/lib -l" + secret() + "\n",
                        random_() % 4 == 0 ? 1 : 0);
  }

  void plant_python() {
    const std::string prefix = machine.variables["VIRTUAL_ENV"];
    const std::string packages = prefix + "/lib/python3.11/site-packages/";
    const std::string sources = folder();
    machine.add_program(prefix + "/bin/python", "");
    machine.files[prefix + "/pyvenv.cfg"] = "include-system-site-packages = false\n";
    machine.files[packages + "__editable___torch_2_14_" + word() + "_finder.py"] =
        "MAPPING = {'" + word() + "': '" + folder() + "', 'torch': '" + sources + "'}\n";
    machine.files[packages + "easy-install.pth"] = folder() + "\nimport " + word() + "\n";
    machine.files[sources + "/__init__.py"] = "";
    machine.files[sources + "/lib/libtorch_cpu.so"] =
        "_ZN4gloo9transport7ibverbs12CreateDeviceERKNS1_4attrE";
  }

  void plant_hardware() {
    const std::string device = word();
    const std::string interface = word();
    machine.set_devinfo(device_text(device + "0") + "\tnode_guid:\t" + guid() + "\n\tboard_id:\t" +
                        word() + "\n\t" + secret() + ":\t" + secret() + "\n" +
                        roce_port(1, {{0, "fe80::" + guid() + ", RoCE v2"},
                                      {1, "::ffff:" + ipv4() + ", RoCE v2"}}) +
                        device_text(device + "1") +
                        roce_port(1, {{3, guid() + ":" + guid() + ", RoCE v2"}}));
    machine.add_kernel_device(device + "0", 0);
    machine.add_kernel_device(word(), 1, word());
    machine.files["/sys/class/infiniband/" + device + "0/parent"] = interface;
    const std::string subnet = drawn("6789ABCDEF", 4);
    machine.files["/sys/class/infiniband/" + device + "0/ports/1/gid_attrs/ndevs/1"] = interface;
    machine.files["/proc/net/route"] =
        interface + "\t0000000A\t00000000\t0001\t0\t0\t0\t000000FF\t0\t0\t0\n" + interface + "\t" +
        noted("00" + subnet + "0A") + "\t" + noted("7F" + subnet + "0A") +
        "\t0003\t0\t0\t0\t00FFFFFF\t0\t0\t0\n";
    const Strings lists = {noted(device.substr(0, 7)), device + "0:1,mlx5", "^" + device + "1",
                           "=" + device + "0," + device + "1"};
    machine.variables["NCCL_IB_HCA"] = lists[random_() % lists.size()];
    if (random_() % 2 == 0) machine.variables["TORCH_GLOO_IBV_NAME"] = device + "0";
    if (random_() % 2 == 0) settings_.subnet = "10.0.0.0/8";
    if (random_() % 2 == 0) settings_.device = device + "0:1," + word();
    settings_.min_memlock = 65536;
    machine.variables["GLOO_SOCKET_IFNAME"] = interface;
    const std::string gpu = "GPU-" + noted(drawn("0123456789abcdef", 8));
    machine.add_program("/usr/bin/nvidia-smi",
                        gpu + "-" + secret() + ", 00000000:0B:00.0, 550.1, 9.0, NVIDIA H100\n");
    machine.variables["CUDA_VISIBLE_DEVICES"] = noted(gpu.substr(0, 10));
    machine.files["/proc/self/status"] = "Uid:\t" + noted(drawn("123456789", 7)) + "\n";
  }

  std::mt19937 random_;
  Settings settings_;
};

TEST(Redaction, NoPlantedSecretSurvivesAndTheVerdictDoes) {
  Settings options;
  options.with = {Check::gloo, Check::cuda, Check::gpudirect, Check::pytorch};
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Planted planted(seed);
    const Recording original = planted.recorded();
    const Recording redacted = redact(original);
    const std::string text = format_snapshot(redacted);
    for (const std::string& secret : planted.secrets) {
      const std::size_t at = text.find(secret);
      ASSERT_EQ(at, std::string::npos) << secret << " in " << text.substr(at - 40, 80);
    }
    const Report before = replay(original, "", options).report;
    const Report after = replay(parse_snapshot(text), "", options).report;
    EXPECT_EQ(codes_of(after), codes_of(before));
    EXPECT_EQ(after.enabled, before.enabled);
    EXPECT_TRUE(after.selected && after.passed(Check::pytorch));
    EXPECT_EQ(after.backends.at(Check::cuda).devices.at(0).name, "NVIDIA H100");
  }
}

}  // namespace
}  // namespace ibdetect
