#include <infiniband/verbs.h>
#include <stdio.h>

#if !defined(HAVE_REAL) || defined(HAVE_MADE_UP)
#error "ib-detect was wrong about a name"
#endif

int main(void) { return puts(ibv_wc_status_str(IBV_WC_SUCCESS)) < 0; }
