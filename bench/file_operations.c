// Preloaded into a program, it counts the calls that name a path in $BENCH_FOLDER, and at the end
// appends the count to $BENCH_COUNTS. Under strace, a thousand ranks would take five times as long.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long calls;

static void note(const char* path) {
  const char* folder = getenv("BENCH_FOLDER");
  if (folder != NULL && path != NULL && strncmp(path, folder, strlen(folder)) == 0) ++calls;
}

// Each of these functions takes at most four pointers or integers, which are passed on unread.
typedef void* Call(void*, void*, void*, void*);
#define COUNTED(name, path)                                           \
  void* counted_##name(void*, void*, void*, void*) __asm__(#name);    \
  void* counted_##name(void* first, void* second, void* c, void* d) { \
    note(path);                                                       \
    return ((Call*)dlsym(RTLD_NEXT, #name))(first, second, c, d);     \
  }

COUNTED(access, first)
COUNTED(fopen, first)
COUNTED(lstat, first)
COUNTED(mkdir, first)
COUNTED(open, first)
COUNTED(openat, second)
COUNTED(opendir, first)
COUNTED(remove, first)
COUNTED(rename, first)
COUNTED(stat, first)
COUNTED(unlink, first)
COUNTED(utimensat, second)

__attribute__((destructor)) static void report(void) {
  FILE* counts = calls == 0 ? NULL : fopen(getenv("BENCH_COUNTS"), "a");
  if (counts == NULL) return;
  fprintf(counts, "%ld\n", calls);
  fclose(counts);
}
