// Says whether Gloo really works, by running a two-rank allreduce. It shares no code with
// ib-detect, whose verdict is judged against it.
//
//   gloo-oracle BYTES SECONDS [FOLDER]
//
// IBDETECT_SELECTED_DEVICE, _PORT and _GID_INDEX say where, as `ib-detect run` sets them. Without
// FOLDER the ranks are two threads. With it, this process is rank $RANK and meets the other there.
// It prints where it ran, and then the outcome. It gives up SECONDS after both ranks have started.
//
// It ends without destroying anything: Gloo's destructors can abort after a good run, and after a
// bad one they abort in place of the exception that names the cause.

#include <gloo/allreduce.h>
#include <gloo/allreduce_ring.h>
#include <gloo/math.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/rendezvous/hash_store.h>
#include <gloo/transport/ibverbs/device.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kRanks = 2;
constexpr std::chrono::minutes kLongestWait{5};

struct Job {
  gloo::transport::ibverbs::attr place;
  size_t elements = 0;
  bool between_nodes = false;
  std::chrono::seconds patience{};
  std::shared_ptr<gloo::rendezvous::Store> store;
};

[[noreturn]] void finish(int status, const std::string& answer) {
  static std::mutex first_answer;
  first_answer.lock();
  std::cout << answer << '\n' << std::flush;
  std::_Exit(status);
}

std::string setting(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr) {
    finish(2, name + " is not set");
  }
  return value;
}

// Also keeps a rank from sending before its partner can receive, which would cost a resend.
void await_other_rank(const Job& job, int rank, const std::string& step) {
  job.store->set(step + std::to_string(rank), {'1'});
  job.store->wait({step + std::to_string(1 - rank)}, kLongestWait);
}

[[noreturn]] void judge(const Job& job, int rank, const std::vector<int>& values) {
  if (std::ranges::any_of(values, [](int sum) { return sum != 1 + 2; })) {
    finish(1, "wrong sum");
  }
  await_other_rank(job, rank, "right");
  finish(0, "right sum");
}

[[noreturn]] void run_rank(const Job& job, int rank) {
  await_other_rank(job, rank, "started");
  std::thread([&job] {
    std::this_thread::sleep_for(job.patience);
    finish(1, "hung");
  }).detach();

  std::shared_ptr<gloo::transport::Device> device;
  const auto context = std::make_shared<gloo::rendezvous::Context>(rank, kRanks);
  context->setTimeout(kLongestWait);
  std::vector<int> values(job.elements, rank + 1);
  try {
    device = gloo::transport::ibverbs::CreateDevice(job.place);
#ifdef GLOO_SHARED_STORE  // the linter reads an older Gloo's headers
    context->connectFullMesh(job.store, device);
#else
    context->connectFullMesh(*job.store, device);
#endif
    await_other_rank(job, rank, "connected");
    // PyTorch calls gloo::allreduce(). Between two emulated nodes on a busy host that can fail on
    // a sound network; docs/jobs.md has the details.
    if (!job.between_nodes) {
      gloo::AllreduceOptions options(context);
      options.setOutput(values.data(), values.size());
      options.setReduceFunction(
          static_cast<void (*)(void*, const void*, const void*, size_t)>(&gloo::sum<int>));
      gloo::allreduce(options);
      judge(job, rank, values);
    }
    gloo::AllreduceRing<int> allreduce(context, {values.data()}, static_cast<int>(values.size()));
    allreduce.run();
    judge(job, rank, values);
  } catch (const std::exception& error) {
    finish(1, error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    finish(2, "usage: gloo-oracle BYTES SECONDS [FOLDER]");
  }
  Job job;
  job.place = {setting("IBDETECT_SELECTED_DEVICE"), std::stoi(setting("IBDETECT_SELECTED_PORT")),
               std::stoi(setting("IBDETECT_SELECTED_GID_INDEX"))};
  job.elements = std::stoul(argv[1]) / sizeof(int);
  job.patience = std::chrono::seconds(std::stoi(argv[2]));
  std::cout << job.place.name << ' ' << job.place.port << ' ' << job.place.index << '\n'
            << std::flush;
  if (argc == 4) {
    job.between_nodes = true;
    job.store = std::make_shared<gloo::rendezvous::FileStore>(argv[3]);
    run_rank(job, std::stoi(setting("RANK")));
  }
  job.store = std::make_shared<gloo::rendezvous::HashStore>();
  const std::thread other([&job] { run_rank(job, 1); });
  run_rank(job, 0);
}
