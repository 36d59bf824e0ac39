#include <stdio.h>
#if IBDETECT_HAVE_IBVERBS
#include <infiniband/verbs.h>
#endif

int main(void) {
#if IBDETECT_HAVE_IBVERBS
  printf("verbs %s\n", ibv_wc_status_str(IBV_WC_SUCCESS));
#else
  printf("tcp\n");
#endif
  return 0;
}
