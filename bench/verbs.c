// The baseline for one compile-and-link: the least that a link test could be.
#include <infiniband/verbs.h>

int main(void) { return ibv_get_device_list(NULL) == NULL; }
