#include <gmock/gmock.h>

#include "fake_machine.h"
#include "render/render.h"
#include "snapshot/file.h"
#include "snapshot/record/record.h"
#include "snapshot/replay.h"

namespace ibdetect {
namespace {

using testing::HasSubstr;
using testing::Not;

class Snapshot : public testing::Test {
 public:
  Snapshot() {
    machine.set_devinfo(device_text("rocex0c42a10300175b6e") +
                        "\tnode_guid:\t0c42:a103:0017:5b6e\n" +
                        roce_port(1, {{0, "fe80::c42:a103:17:5b6e, RoCE v2"},
                                      {2, "2a01:4f8:10::7, RoCE v2"},
                                      {4, "0000:0000:0000:0000:0000:ffff:0a14:1e28, RoCE v1"},
                                      {5, "::ffff:10.20.30.40, RoCE v2"}}));
    options.with = {Check::gloo, Check::cuda, Check::rocm, Check::ipu, Check::gpudirect};
  }
  Recording recorded() { return record(machine, {}); }
  [[nodiscard]] Report replayed(const Recording& recording) const {
    return replay(parse_snapshot(format_snapshot(recording)), "test.json", options).report;
  }

  FakeMachine machine;
  Settings options;
};

TEST_F(Snapshot, ReplayGivesTheLiveReportEvenForStrayBytes) {
  const std::string prefix = "/opt/caf\xe9 \xef\x9e\x80";
  machine.files[prefix + "/lib/libibverbs.so"] = "\177ELF";
  machine.variables["CMAKE_PREFIX_PATH"] = prefix;
  const Report report = replayed(recorded());
  EXPECT_EQ(render_json(report), render_json(machine.report(options)));
  EXPECT_EQ(report.verbs.value_or(Verbs{}).library, prefix + "/lib/libibverbs.so");
}

TEST_F(Snapshot, WhatIsNotRecordedIsUnknownAndNeverAbsent) {
  options.with.push_back(Check::traffic);
  EXPECT_EQ(replayed(recorded()).status(Check::traffic), Status::unknown);
  for (const auto& [check, result] : replayed({}).checks)
    EXPECT_EQ(result.status, Status::unknown) << to_string(check);
}

TEST_F(Snapshot, HoldsOnlyWhatTheProbesAskedFor) {
  machine.variables["AWS_SECRET_ACCESS_KEY"] = machine.variables["IPUOF_VIPU_API_HOST"] = "hunter2";
  machine.variables["HOME"] = "/home/alice";
  machine.files["/home/alice/hunter2.txt"] = "";
  EXPECT_THAT(format_snapshot(recorded()), Not(HasSubstr("hunter2")));
}

TEST_F(Snapshot, RedactionHidesNamesAndAddressesAndKeepsTheVerdict) {
  machine.variables["HOME"] = "/users/alice";
  machine.variables["CMAKE_PREFIX_PATH"] = "/scratch/alice/node7:/home/bob/rdma:/net/10.9.8.7/opt";
  machine.files["/home/bob/rdma/lib/libibverbs.so.1"] = "\177ELF";
  machine.add_program("/usr/bin/nvidia-smi",
                      "GPU-5eed1234-77, 00000000:0B:00.0, 550.1, 9.0, NVIDIA X\n");
  machine.variables["CUDA_VISIBLE_DEVICES"] = "GPU-5eed";
  const Recording redacted = redact(recorded());
  const std::string text = format_snapshot(redacted);
  for (const char* secret : {"alice", "bob", "node7", "lab.example", "5b6e", "10.20.30", "1e28",
                             "2a01", "5eed", "10.9.8.7"}) {
    EXPECT_THAT(text, Not(HasSubstr(secret)));
  }
  const Report report = replayed(redacted);
  EXPECT_TRUE(report.passed(Check::build));
  EXPECT_EQ(report.selected.value_or(Selection{}).gid_index, 5);
  EXPECT_EQ(report.backends.at(Check::cuda).devices.size(), 1U);
}

TEST_F(Snapshot, RedactionCopesWithNamesThatAreAlsoWords) {
  machine.facts["hostname"] = "port";
  machine.variables["HOME"] = "/home/lib";
  const Recording redacted = redact(recorded());
  EXPECT_TRUE(replayed(redacted).passed(Check::port));
  EXPECT_TRUE(replayed(redacted).passed(Check::build));
  EXPECT_THAT(format_snapshot(redacted), Not(HasSubstr("/home/lib")));
  EXPECT_EQ(ReplayHost(redacted).system("hostname"), "redacted-host");
}

TEST_F(Snapshot, RedactionReachesIntoWordsAndSentences) {
  machine.variables["HOME"] = "/home/alice";
  machine.variables["CMAKE_PREFIX_PATH"] = "/gpfs/Alice2024:/envs/aliceenv:/mnt/172.20.1.5";
  machine.set_devinfo(device_text("r") + roce_port(1, {{1, "::ffff:8.7.6.5"}}),
                      "lost fe80::e42:a1ff:fe17:5b6e. Try 8.7.6.5.\n");
  const std::string text = lower(format_snapshot(redact(recorded())));
  for (const char* secret : {"alice", "172.20", "5b6e", "8.7.6.5"})
    EXPECT_THAT(text, Not(HasSubstr(secret)));
  EXPECT_THAT(text, HasSubstr("1.14.44.0"));
}

TEST_F(Snapshot, UnrecordedModulesLeaveGpudirectUnknown) {
  machine.add_program("/usr/bin/nvidia-smi", "GPU-1, 00000000:0B:00.0, 550.1, 9.0, NVIDIA X\n");
  Recording recording = recorded();
  EXPECT_EQ(replayed(recording).status(Check::gpudirect), Status::fail);
  EXPECT_EQ(recording.answers_to(Query::lines).erase("nvidia_peermem|nv_peer_mem /proc/modules"),
            1U);
  EXPECT_EQ(replayed(recording).status(Check::gpudirect), Status::unknown);
}

}  // namespace
}  // namespace ibdetect
