// Preloaded into a verbs program, it refuses remote reads or atomics, as some devices do.
// $REFUSED holds the access flag, and $REFUSED_BY the verb.

#include <dlfcn.h>
#include <infiniband/verbs.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

#undef ibv_reg_mr

namespace {

bool refuses(std::string_view verb, unsigned access) {
  const char* const by = std::getenv("REFUSED_BY");
  const char* const flag = std::getenv("REFUSED");
  if (by == nullptr || flag == nullptr || verb != by) return false;
  errno = EOPNOTSUPP;
  return (access & std::strtoul(flag, nullptr, 10)) != 0;
}

}  // namespace

int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  const auto real = reinterpret_cast<decltype(&ibv_modify_qp)>(dlsym(RTLD_NEXT, "ibv_modify_qp"));
  return refuses("ibv_modify_qp", attr->qp_access_flags) ? errno : real(qp, attr, attr_mask);
}

// The header's ibv_reg_mr calls either of these, by how the program was optimized.
ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* addr, size_t length, uint64_t iova, unsigned access) {
  const auto real =
      reinterpret_cast<decltype(&ibv_reg_mr_iova2)>(dlsym(RTLD_NEXT, "ibv_reg_mr_iova2"));
  return refuses("ibv_reg_mr", access) ? nullptr : real(pd, addr, length, iova, access);
}

ibv_mr* ibv_reg_mr(ibv_pd* pd, void* addr, size_t length, int access) {
  return ibv_reg_mr_iova2(pd, addr, length, reinterpret_cast<uintptr_t>(addr),
                          static_cast<unsigned>(access));
}
