#include <stdio.h>

#if IBDETECT_HAVE_IBVERBS
#include <infiniband/verbs.h>

int main(void) { return printf("ibverbs: %s\n", ibv_wc_status_str(IBV_WC_SUCCESS)) < 0; }
#else
int main(void) { return puts("tcp") < 0; }
#endif
