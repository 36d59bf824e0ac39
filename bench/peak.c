// Preloaded, it appends the peak memory of each of our own programs to the file $BENCH_PEAKS.
// getrusage() cannot give this: it counts the compiler that we run, and Python before the exec.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((destructor)) static void report_peak(void) {
  if (strncmp(program_invocation_short_name, "ib-detect", strlen("ib-detect")) != 0) return;
  FILE* status = fopen("/proc/self/status", "r");
  FILE* peaks = fopen(getenv("BENCH_PEAKS"), "a");
  if (status == NULL || peaks == NULL) abort();
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0 && fputs(line, peaks) < 0) abort();
  }
  if (fclose(status) != 0 || fclose(peaks) != 0) abort();
}
