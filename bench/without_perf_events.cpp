// Usage: without_perf_events COMMAND...
#include <sys/syscall.h>
#include <unistd.h>

#include "../tests/support/deny_calls.h"

int main(int /*argc*/, char** argv) {
  tarry::testing::deny_calls({SYS_perf_event_open});
  execvp(argv[1], argv + 1);
  return 127;
}
