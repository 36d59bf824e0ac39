#include "loopback.h"

#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <limits>
#include <memory>
#include <system_error>
#include <vector>

namespace ibdetect::traffic {
namespace {

using Clock = std::chrono::steady_clock;

// Gloo's values. A device that cannot take them cannot run Gloo, so none adapts to the device.
constexpr int kCompletionEntries = 16;
constexpr std::uint32_t kWorkRequests = 8;
constexpr ibv_mtu kPathMtu = IBV_MTU_1024;
constexpr std::uint8_t kRnrTimer = 20;
constexpr std::uint8_t kAckTimeout = 14;
constexpr std::uint8_t kRetries = 7;
// Gloo asks for all four on every queue pair and buffer, though a collective only writes. Some
// devices refuse the last two.
constexpr int kAccess = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                        IBV_ACCESS_REMOTE_ATOMIC;

// Many packets long, yet both ends together stay far below a 1 MiB locked-memory limit.
constexpr std::size_t kMessageBytes = std::size_t{64} * 1024;
constexpr std::uint32_t kImmediate = 0x1bde7ec7;
constexpr std::uint32_t kFirstPacketNumber = 0x1b0000;
constexpr std::chrono::seconds kPatience{3};

template <typename T>
using Handle = std::unique_ptr<T, int (*)(T*)>;

[[noreturn]] void fail(const char* verb, int error) {
  throw Failure(verb, error == 0 ? "no cause given" : std::generic_category().message(error));
}

/// Verbs return either an errno value, or -1 with errno set.
void check(const char* verb, int result) {
  if (result != 0) {
    fail(verb, result > 0 ? result : errno);
  }
}

template <typename T>
Handle<T> own(const char* verb, T* object, int (*release)(T*)) {
  if (object == nullptr) {
    fail(verb, errno);
  }
  return {object, release};
}

Handle<ibv_context> open_device(const std::string& name) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(ibv_get_device_list(&count),
                                                                  ibv_free_device_list);
  if (!list) {
    fail("ibv_get_device_list", errno);
  }
  for (int i = 0; i < count; ++i) {
    if (name == ibv_get_device_name(list.get()[i])) {
      return own("ibv_open_device", ibv_open_device(list.get()[i]), ibv_close_device);
    }
  }
  fail("ibv_get_device_list", ENODEV);
}

/// The path from the port to itself.
ibv_ah_attr loopback_path(ibv_context* context, const Endpoint& endpoint) {
  ibv_port_attr port{};
  check("ibv_query_port", ibv_query_port(context, endpoint.port, &port));
  ibv_gid gid{};
  errno = EINVAL;  // an index beyond the table fails without setting it
  check("ibv_query_gid", ibv_query_gid(context, endpoint.port, endpoint.gid_index, &gid));

  ibv_ah_attr path{};
  path.dlid = port.lid;
  path.port_num = endpoint.port;
  // Gloo decides on a global route header from the GID alone, whatever the link layer.
  if (gid.global.interface_id != 0) {
    if (endpoint.gid_index > std::numeric_limits<std::uint8_t>::max()) {
      throw Failure("GID index", "a queue pair can only use the first 256 entries");
    }
    path.is_global = 1;
    path.grh.dgid = gid;
    path.grh.sgid_index = static_cast<std::uint8_t>(endpoint.gid_index);
    path.grh.hop_limit = 1;
  }
  return path;
}

/// One end of the connection: a queue pair with its own completion queue and registered buffer.
class Peer {
 public:
  Peer(ibv_pd* domain, ibv_comp_channel* channel, std::uint8_t port)
      : bytes_(kMessageBytes),
        region_(own("ibv_reg_mr", ibv_reg_mr(domain, bytes_.data(), bytes_.size(), kAccess),
                    ibv_dereg_mr)),
        completions_(own("ibv_create_cq",
                         ibv_create_cq(domain->context, kCompletionEntries, nullptr, channel, 0),
                         ibv_destroy_cq)),
        pair_(create_pair(domain, completions_.get())) {
    check("ibv_req_notify_cq", ibv_req_notify_cq(completions_.get(), 0));
    ibv_qp_attr init{};
    init.qp_state = IBV_QPS_INIT;
    init.port_num = port;
    init.qp_access_flags = kAccess;
    modify("ibv_modify_qp to INIT", init, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  }

  void connect(const Peer& other, const ibv_ah_attr& path) {
    ibv_qp_attr receive{};
    receive.qp_state = IBV_QPS_RTR;
    receive.ah_attr = path;
    receive.path_mtu = kPathMtu;
    receive.dest_qp_num = other.pair_->qp_num;
    receive.rq_psn = kFirstPacketNumber;
    receive.max_dest_rd_atomic = 1;
    receive.min_rnr_timer = kRnrTimer;
    modify("ibv_modify_qp to RTR", receive,
           IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
               IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);

    ibv_qp_attr send{};
    send.qp_state = IBV_QPS_RTS;
    send.sq_psn = kFirstPacketNumber;
    send.max_rd_atomic = 1;
    send.timeout = kAckTimeout;
    send.retry_cnt = kRetries;
    send.rnr_retry = kRetries;
    modify("ibv_modify_qp to RTS", send,
           IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
               IBV_QP_RNR_RETRY);
  }

  /// Immediate data consumes a receive request at the target, though no byte lands in it.
  void post_receive() {
    ibv_sge entry = whole_buffer();
    ibv_recv_wr request{};
    request.sg_list = &entry;
    request.num_sge = 1;
    ibv_recv_wr* rejected = nullptr;
    check("ibv_post_recv", ibv_post_recv(pair_.get(), &request, &rejected));
  }

  void post_write(const Peer& target) {
    ibv_sge entry = whole_buffer();
    ibv_send_wr request{};
    request.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
    request.send_flags = IBV_SEND_SIGNALED;
    request.sg_list = &entry;
    request.num_sge = 1;
    request.imm_data = htonl(kImmediate);
    request.wr.rdma.remote_addr = target.whole_buffer().addr;
    request.wr.rdma.rkey = target.region_->rkey;
    ibv_send_wr* rejected = nullptr;
    check("ibv_post_send", ibv_post_send(pair_.get(), &request, &rejected));
  }

  /// Registered with the device: change the contents, never the size.
  std::vector<std::uint8_t>& bytes() { return bytes_; }

 private:
  static Handle<ibv_qp> create_pair(ibv_pd* domain, ibv_cq* completions) {
    ibv_qp_init_attr wanted{};
    wanted.qp_type = IBV_QPT_RC;
    wanted.send_cq = completions;
    wanted.recv_cq = completions;
    wanted.cap.max_send_wr = kWorkRequests;
    wanted.cap.max_recv_wr = kWorkRequests;
    wanted.cap.max_send_sge = 1;
    wanted.cap.max_recv_sge = 1;
    return own("ibv_create_qp", ibv_create_qp(domain, &wanted), ibv_destroy_qp);
  }

  void modify(const char* step, ibv_qp_attr& attributes, int fields) {
    check(step, ibv_modify_qp(pair_.get(), &attributes, IBV_QP_STATE | fields));
  }

  [[nodiscard]] ibv_sge whole_buffer() const {
    return {reinterpret_cast<std::uintptr_t>(bytes_.data()), kMessageBytes, region_->lkey};
  }

  // In this order the queue pair is destroyed before anything that it may still write to.
  std::vector<std::uint8_t> bytes_;
  Handle<ibv_mr> region_;
  Handle<ibv_cq> completions_;
  Handle<ibv_qp> pair_;
};

/// Waits on the channel, as Gloo does, so that a device whose interrupts are lost fails here too.
ibv_cq* next_notified_queue(ibv_comp_channel* channel, Clock::time_point deadline) {
  pollfd readable{channel->fd, POLLIN, 0};
  int ready = 0;
  do {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    ready = poll(&readable, 1, std::max(0, static_cast<int>(left.count())));
  } while (ready < 0 && errno == EINTR);
  if (ready < 0) {
    fail("poll", errno);
  }
  if (ready == 0) {
    throw Failure("RDMA write", "no completion within " + std::to_string(kPatience.count()) + " s");
  }
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  check("ibv_get_cq_event", ibv_get_cq_event(channel, &queue, &unused));
  ibv_ack_cq_events(queue, 1);
  return queue;
}

/// Returns the target's completion, once the writer has had its own as well.
ibv_wc await_delivery(ibv_comp_channel* channel) {
  const auto deadline = Clock::now() + kPatience;
  ibv_wc delivery{};
  for (int outstanding = 2; outstanding > 0;) {
    ibv_cq* queue = next_notified_queue(channel, deadline);
    check("ibv_req_notify_cq", ibv_req_notify_cq(queue, 0));
    ibv_wc completion{};
    const int count = ibv_poll_cq(queue, 1, &completion);
    if (count < 0) {
      throw Failure("ibv_poll_cq", "the completion queue is in error");
    }
    if (count == 0) {
      continue;
    }
    if (completion.status != IBV_WC_SUCCESS) {
      throw Failure("RDMA write", ibv_wc_status_str(completion.status));
    }
    if (completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
      delivery = completion;
    }
    --outstanding;
  }
  return delivery;
}

/// No byte is zero, and the period is prime, so that a lost or misplaced packet shows.
void fill_with_pattern(std::vector<std::uint8_t>& bytes) {
  constexpr std::size_t kPeriod = 251;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(1 + i % kPeriod);
  }
}

}  // namespace

void write_in_loopback(const Endpoint& endpoint) {
  const auto context = open_device(endpoint.device);
  const ibv_ah_attr path = loopback_path(context.get(), endpoint);
  const auto domain = own("ibv_alloc_pd", ibv_alloc_pd(context.get()), ibv_dealloc_pd);
  const auto channel = own("ibv_create_comp_channel", ibv_create_comp_channel(context.get()),
                           ibv_destroy_comp_channel);

  Peer writer(domain.get(), channel.get(), endpoint.port);
  Peer target(domain.get(), channel.get(), endpoint.port);
  target.post_receive();
  writer.connect(target, path);
  target.connect(writer, path);

  fill_with_pattern(writer.bytes());
  writer.post_write(target);
  const ibv_wc delivery = await_delivery(channel.get());

  if ((delivery.wc_flags & IBV_WC_WITH_IMM) == 0 || ntohl(delivery.imm_data) != kImmediate) {
    throw Failure("RDMA write", "the immediate data did not arrive intact");
  }
  if (target.bytes() != writer.bytes()) {
    throw Failure("RDMA write", "the bytes did not arrive intact");
  }
}

}  // namespace ibdetect::traffic
