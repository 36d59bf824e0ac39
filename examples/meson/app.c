#include <stdio.h>

#include "ibdetect_config.h"

#if IBDETECT_HAVE_IBVERBS
#include <infiniband/verbs.h>

int main(void) {
#ifdef HAVE_DMABUF
  const char* dmabuf = "with";
#else
  const char* dmabuf = "without";
#endif
  return printf("ibverbs: %s, %s dma-buf\n", ibv_wc_status_str(IBV_WC_SUCCESS), dmabuf) < 0;
}
#else
int main(void) { return puts("tcp") < 0; }
#endif
