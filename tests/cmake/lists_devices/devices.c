#include <infiniband/verbs.h>
#include <stdio.h>

int main(void) {
  int count = 0;
  struct ibv_device** devices = ibv_get_device_list(&count);
  for (int i = 0; i < count; ++i) {
    if (ibv_open_device(devices[i]) != NULL) puts(ibv_get_device_name(devices[i]));
  }
#ifdef NEW_VERB
  if (count < 0) return printf("%ld", (long)NEW_VERB);
#endif
  return 0;
}
