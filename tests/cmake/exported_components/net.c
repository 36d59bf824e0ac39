#include <infiniband/mlx5dv.h>
#include <rdma/rdma_cma.h>

const char* net_transport(void) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  if (devices != NULL && devices[0] != NULL && mlx5dv_is_supported(devices[0])) return "mlx5";
  return rdma_event_str(RDMA_CM_EVENT_ESTABLISHED);
}
