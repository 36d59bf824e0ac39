#include "pair.h"

#include <arpa/inet.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <random>
#include <system_error>
#include <utility>

namespace ibdetect::traffic {
namespace {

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

Card address_of(ibv_context* context, const Endpoint& endpoint) {
  ibv_port_attr port{};
  check("ibv_query_port", ibv_query_port(context, endpoint.port, &port));
  Card card;
  card.lid = port.lid;
  errno = EINVAL;  // an index beyond the table fails without setting it
  check("ibv_query_gid", ibv_query_gid(context, endpoint.port, endpoint.gid_index, &card.gid));
  return card;
}

ibv_ah_attr path_to(const Card& partner, const Endpoint& from) {
  ibv_ah_attr path{};
  path.dlid = partner.lid;
  path.port_num = from.port;
  // Gloo decides on a global route header from the GID alone, whatever the link layer.
  if (partner.gid.global.interface_id != 0) {
    if (std::cmp_greater(from.gid_index, std::numeric_limits<std::uint8_t>::max())) {
      throw Failure("GID index", "a queue pair can only use the first 256 entries");
    }
    path.is_global = 1;
    path.grh.dgid = partner.gid;
    path.grh.sgid_index = static_cast<std::uint8_t>(from.gid_index);
    path.grh.hop_limit = 1;
  }
  return path;
}

Handle<ibv_qp> create_pair(ibv_pd* domain, ibv_cq* completions) {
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

/// The sender's signature, and then a pattern in which no byte is zero and whose period is prime,
/// so that a lost or misplaced packet shows.
std::vector<std::uint8_t> message_from(const Card& sender) {
  constexpr std::size_t kPeriod = 251;
  std::vector<std::uint8_t> bytes(kMessageBytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(i < sizeof sender.signature ? sender.signature >> (8 * i)
                                                                     : 1 + i % kPeriod);
  }
  return bytes;
}

}  // namespace

Port::Port(Endpoint where)
    : endpoint(std::move(where)),
      context(open_device(endpoint.device)),
      address(address_of(context.get(), endpoint)),
      domain(own("ibv_alloc_pd", ibv_alloc_pd(context.get()), ibv_dealloc_pd)),
      channel(own("ibv_create_comp_channel", ibv_create_comp_channel(context.get()),
                  ibv_destroy_comp_channel)) {}

bool Port::deliver_completions(Clock::time_point deadline) const {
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
    return false;
  }
  ibv_cq* queue = nullptr;
  void* owner = nullptr;
  check("ibv_get_cq_event", ibv_get_cq_event(channel.get(), &queue, &owner));
  ibv_ack_cq_events(queue, 1);
  static_cast<Pair*>(owner)->take_completions();
  return true;
}

Pair::Pair(const Port& port)
    : port_(port),
      bytes_(2 * kMessageBytes),
      region_(own("ibv_reg_mr",
                  ibv_reg_mr(port.domain.get(), bytes_.data(), bytes_.size(), kAccess),
                  ibv_dereg_mr)),
      completions_(
          own("ibv_create_cq",
              ibv_create_cq(port.context.get(), kCompletionEntries, this, port.channel.get(), 0),
              ibv_destroy_cq)),
      pair_(create_pair(port.domain.get(), completions_.get())),
      card_(port.address) {
  std::random_device random;
  card_.pair_number = pair_->qp_num;
  card_.buffer = half(0).addr;
  card_.key = region_->rkey;
  card_.signature = std::uniform_int_distribution<std::uint64_t>()(random);
  std::memcpy(&bytes_[kMessageBytes], message_from(card_).data(), kMessageBytes);

  check("ibv_req_notify_cq", ibv_req_notify_cq(completions_.get(), 0));
  ibv_qp_attr init{};
  init.qp_state = IBV_QPS_INIT;
  init.port_num = port.endpoint.port;
  init.qp_access_flags = kAccess;
  modify("ibv_modify_qp to INIT", init, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);

  // Immediate data consumes a receive request at the target, though no byte lands in it.
  ibv_sge entry = half(0);
  ibv_recv_wr request{};
  request.sg_list = &entry;
  request.num_sge = 1;
  ibv_recv_wr* rejected = nullptr;
  check("ibv_post_recv", ibv_post_recv(pair_.get(), &request, &rejected));
}

void Pair::connect(const Card& partner) {
  partner_ = partner;
  ibv_qp_attr receive{};
  receive.qp_state = IBV_QPS_RTR;
  receive.ah_attr = path_to(partner, port_.endpoint);
  receive.path_mtu = kPathMtu;
  receive.dest_qp_num = partner.pair_number;
  receive.rq_psn = kFirstPacketNumber;
  receive.max_dest_rd_atomic = 1;
  receive.min_rnr_timer = kRnrTimer;
  modify("ibv_modify_qp to RTR", receive,
         IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
             IBV_QP_MIN_RNR_TIMER);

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

void Pair::post_write() {
  ibv_sge entry = half(kMessageBytes);
  ibv_send_wr request{};
  request.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
  request.send_flags = IBV_SEND_SIGNALED;
  request.sg_list = &entry;
  request.num_sge = 1;
  request.imm_data = htonl(kImmediate);
  request.wr.rdma.remote_addr = partner_.buffer;
  request.wr.rdma.rkey = partner_.key;
  ibv_send_wr* rejected = nullptr;
  check("ibv_post_send", ibv_post_send(pair_.get(), &request, &rejected));
}

void Pair::take_completions() {
  check("ibv_req_notify_cq", ibv_req_notify_cq(completions_.get(), 0));
  ibv_wc completion{};
  while (const int count = ibv_poll_cq(completions_.get(), 1, &completion)) {
    if (count < 0) {
      throw Failure("ibv_poll_cq", "the completion queue is in error");
    }
    if (completion.status != IBV_WC_SUCCESS) {
      // An error flushes the other requests, whose status then says nothing about the cause.
      if (error_.empty() || completion.status != IBV_WC_WR_FLUSH_ERR) {
        error_ = ibv_wc_status_str(completion.status);
      }
    } else if (completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
      delivery_ = completion;
    } else {
      sent_ = true;
    }
  }
}

void Pair::verify_delivery() const {
  if (!delivery_ || (delivery_->wc_flags & IBV_WC_WITH_IMM) == 0 ||
      ntohl(delivery_->imm_data) != kImmediate) {
    throw Failure("RDMA write", "the immediate data did not arrive intact");
  }
  const auto came_from = [&](const Card& sender) {
    return std::memcmp(bytes_.data(), message_from(sender).data(), kMessageBytes) == 0;
  };
  if (!came_from(partner_)) {
    throw Failure("RDMA write", came_from(card_) ? "the data came back to its sender"
                                                 : "the bytes did not arrive intact");
  }
}

void Pair::modify(const char* step, ibv_qp_attr& attributes, int fields) {
  check(step, ibv_modify_qp(pair_.get(), &attributes, IBV_QP_STATE | fields));
}

ibv_sge Pair::half(std::size_t offset) const {
  return {reinterpret_cast<std::uintptr_t>(&bytes_[offset]), kMessageBytes, region_->lkey};
}

}  // namespace ibdetect::traffic
