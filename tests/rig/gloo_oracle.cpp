// Says whether Gloo really works on DEVICE PORT GID_INDEX, by running a two-rank allreduce there.
// It shares no code with ib-detect, whose verdict is judged against it.
//
// It ends without destroying anything: Gloo's destructors can abort after a good run, and after a
// bad one they abort in place of the exception that names the cause.

#include <gloo/allreduce_ring.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/hash_store.h>
#include <gloo/transport/ibverbs/device.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kRanks = 2;
// 64 KiB a rank: tiny for a real job, but it needs memory pinned beyond Gloo's own bookkeeping.
constexpr int kElements = 16 * 1024;

struct Job {
  std::vector<std::string> arguments;
  gloo::rendezvous::HashStore store;
  std::atomic<int> ranks_done{0};
};

[[noreturn]] void finish(int status, const std::string& answer) {
  std::cout << answer + "\n" << std::flush;
  std::_Exit(status);
}

[[noreturn]] void run_rank(int rank, Job& job) {
  std::shared_ptr<gloo::transport::Device> device;
  try {
    device = gloo::transport::ibverbs::CreateDevice(
        {job.arguments[0], std::stoi(job.arguments[1]), std::stoi(job.arguments[2])});
    const auto context = std::make_shared<gloo::rendezvous::Context>(rank, kRanks);
    context->connectFullMesh(job.store, device);
    std::vector<int> values(kElements, rank + 1);
    gloo::AllreduceRing<int> allreduce(context, {values.data()}, kElements);
    allreduce.run();
    if (std::count(values.begin(), values.end(), 1 + 2) != kElements) {
      finish(1, "wrong sum");
    }
    if (++job.ranks_done == kRanks) {
      finish(0, "right sum");
    }
    for (;;) {
      pause();
    }
  } catch (const std::exception& error) {
    finish(1, error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    finish(2, "usage: gloo-oracle DEVICE PORT GID_INDEX");
  }
  Job job;
  job.arguments.assign(argv + 1, argv + argc);
  const std::thread other([&job] { run_rank(1, job); });
  run_rank(0, job);
}
