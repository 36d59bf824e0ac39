#if IBDETECT_HAVE_IBVERBS
#include <infiniband/verbs.h>
const char* net_transport(void) { return ibv_wc_status_str(IBV_WC_SUCCESS); }
#else
const char* net_transport(void) { return "tcp"; }
#endif
