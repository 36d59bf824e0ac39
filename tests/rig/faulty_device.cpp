// Preloaded into a verbs program, it spoils each send in the way that $FAULT names.

#include <dlfcn.h>
#include <infiniband/verbs.h>

#include <cstdlib>
#include <string_view>

namespace {

decltype(ibv_context_ops::post_send) real_post_send = nullptr;

int faulty_post_send(ibv_qp* pair, ibv_send_wr* request, ibv_send_wr** rejected) {
  const char* const setting = std::getenv("FAULT");
  const std::string_view fault = setting == nullptr ? "" : setting;
  if (fault == "drop") {
    return 0;
  }
  if (fault == "truncate") {
    --request->sg_list->length;
  } else if (fault == "immediate") {
    ++request->imm_data;
  } else if (fault == "key") {
    ++request->wr.rdma.rkey;
  }
  return real_post_send(pair, request, rejected);
}

}  // namespace

// ibv_post_send is inline and calls through the context, so that is where it can be replaced.
ibv_context* ibv_open_device(ibv_device* device) {
  const auto real_open =
      reinterpret_cast<decltype(&ibv_open_device)>(dlsym(RTLD_NEXT, "ibv_open_device"));
  ibv_context* context = real_open(device);
  if (context != nullptr) {
    real_post_send = context->ops.post_send;
    context->ops.post_send = faulty_post_send;
  }
  return context;
}
