// Two ranks, as threads, add up their numbers with Gloo.

#include <gloo/allreduce_ring.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/hash_store.h>

#if IBDETECT_HAVE_IBVERBS
#include <gloo/transport/ibverbs/device.h>
#include <ibdetect/detect.h>
#else
#include <gloo/transport/tcp/device.h>
#endif

#include <cstdlib>
#include <exception>
#include <future>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

namespace {

using Device = std::shared_ptr<gloo::transport::Device>;
using Context = std::shared_ptr<gloo::rendezvous::Context>;
using Store = std::shared_ptr<gloo::rendezvous::Store>;

#if IBDETECT_HAVE_IBVERBS
// The port is chosen where the job runs, not where it was built. There is no fallback to TCP:
// ranks on different transports cannot connect, and a slow job is easy to miss.
Device create_device() {
  ibdetect::Options options;
  options.require = {ibdetect::Check::port};
  const ibdetect::Report report = ibdetect::detect(options);
  if (!report.passed(ibdetect::Check::port) || !report.selected) {
    std::string why = "no usable RDMA port";
    for (const ibdetect::Finding& finding : report.findings) {
      why += "\n" + finding.code + ": " + finding.message + "\n  " + finding.fix;
    }
    throw std::runtime_error(why);
  }
  gloo::transport::ibverbs::attr attr;
  attr.name = report.selected->device;
  attr.port = report.selected->port;
  attr.index = report.selected->gid_index.value_or(0);
  return gloo::transport::ibverbs::CreateDevice(attr);
}
#else
Device create_device() { return gloo::transport::tcp::CreateDevice("127.0.0.1"); }
#endif

// Gloo's algorithms, its barriers too, return with a send in flight, and older Gloo aborts if that
// buffer is destroyed. Sends complete in order, so waiting for one more waits for them all.
void finish_together(gloo::Context& context) {
  const auto& peer = context.getPair(1 - context.rank);
  const int slot = context.nextSlot();
  char sent = 0;
  char received = 0;
  const auto inbox = peer->createRecvBuffer(slot, &received, 1);
  const auto outbox = peer->createSendBuffer(slot, &sent, 1);
  outbox->send();
  outbox->waitSend();
  inbox->waitRecv();
}

int run_rank(const Context& context, const Store& store, Device device) {
#ifdef GLOO_SHARED_STORE  // Gloo since 2025
  context->connectFullMesh(store, device);
#else
  context->connectFullMesh(*store, device);
#endif
  int value = context->rank + 1;
  // Older Gloo has only the class algorithms over ibverbs, not gloo::allreduce().
  gloo::AllreduceRing<int> allreduce(context, {&value}, 1);
  allreduce.run();
  finish_together(*context);
  return value;
}

}  // namespace

int main() {
  try {
    const Device device = create_device();
    std::cout << "transport: " << device->str() << '\n' << std::flush;

    const Store store = std::make_shared<gloo::rendezvous::HashStore>();
    const auto first = std::make_shared<gloo::rendezvous::Context>(0, 2);
    const auto second = std::make_shared<gloo::rendezvous::Context>(1, 2);
    auto other = std::async(std::launch::async, [&] { return run_rank(second, store, device); });
    const int sum = run_rank(first, store, device);
    if (other.get() != sum || sum != 1 + 2) {
      throw std::runtime_error("the ranks did not both get 1 + 2");
    }
    std::cout << "sum: " << sum << '\n' << std::flush;
    // The contexts are never destroyed. On ibverbs, Gloo's own thread may still be handling an
    // event of theirs, and would then crash or hang.
    std::quick_exit(0);
  } catch (const std::exception& error) {
    std::cerr << "allreduce: " << error.what() << '\n';
    return 1;
  }
}
