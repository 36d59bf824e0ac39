#include <stdio.h>

const char* net_transport(void);

int main(void) {
#ifdef IBDETECT_HAVE_IBVERBS
  printf("macro %d, ", IBDETECT_HAVE_IBVERBS);
#endif
  return puts(net_transport()) < 0;
}
