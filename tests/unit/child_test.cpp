// Commands of several steps, run on the real machine.
#include <gtest/gtest.h>

#include "host/live_host.h"

namespace ibdetect {
namespace {

Strings step_that_runs(const std::string& script) {
  return {"/bin/sh", "-c", script, "sh", "<scratch>/made"};
}

TEST(Steps, ShareOneScratchFolderAndStopAtTheFirstFailure) {
  LiveHost host(600, nullptr);
  const Process& run =
      host.run({.key = "steps",
                .argv = step_that_runs("echo kept > $1; echo first >&2"),
                .scratch = true,
                .then = {step_that_runs("cat $1"), step_that_runs("echo third >&2; exit 7"),
                         step_that_runs("echo never")}});
  EXPECT_EQ(run.ending, Ending::exited);
  EXPECT_EQ(run.code, 7);
  EXPECT_EQ(run.out, "kept\n");
  EXPECT_EQ(run.err, "first\nthird\n");
}

TEST(Steps, OneThatCannotStartIsNoSuccess) {
  LiveHost host(600, nullptr);
  const Process& run =
      host.run({.key = "steps", .argv = step_that_runs(":"), .then = {{"/no/such/program"}}});
  EXPECT_EQ(run.ending, Ending::not_started);
}

}  // namespace
}  // namespace ibdetect
