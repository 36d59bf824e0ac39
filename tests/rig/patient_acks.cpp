// Linked or preloaded into a Gloo job, it makes each queue pair wait longer before it resends.
//
// Gloo resends after 67 ms, and a busy host pauses an emulated machine for longer than that. The
// rig's cables lose nothing, so those packets are only late, and resending them wastes time.

#include <dlfcn.h>
#include <infiniband/verbs.h>

int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  constexpr int kSeventeenSeconds = 22;  // 4.096 microseconds times two to this power
  if ((attr_mask & IBV_QP_TIMEOUT) != 0) {
    attr->timeout = kSeventeenSeconds;
  }
  const auto real = reinterpret_cast<decltype(&ibv_modify_qp)>(dlsym(RTLD_NEXT, "ibv_modify_qp"));
  return real(qp, attr, attr_mask);
}
