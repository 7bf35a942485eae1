// Usage: awkward CASE
// Does what a preloaded library could disturb, and prints "fine".
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <ios>
#include <string_view>
#include <thread>
#include <vector>

#include "common.h"

static void* volatile kept;

static void allocate_and_work() {
  kept = std::malloc(10);
  std::free(kept);
  burn(150);
}

/// Anything that overruns the coroutine's 2 KiB changes the bytes below it.
static bool fits_small_stack() {
  static std::array<char, 16384> memory;
  static ucontext_t outside;
  static ucontext_t inside;
  allocate_and_work();  // The loader's lazy binding needs more room.
  getcontext(&inside);
  inside.uc_stack = {&memory[14336], 0, 2048};
  inside.uc_link = &outside;
  makecontext(&inside, allocate_and_work, 0);
  swapcontext(&outside, &inside);
  return std::string_view(memory.data(), 14336).find_first_not_of('\0') == std::string_view::npos;
}

static bool keeps_dlerror() {
  const bool has_failed = dlopen("./missing.so", RTLD_NOW) == nullptr;
  kept = std::aligned_alloc(64, 64);
  usleep(1);
  return has_failed && dlerror() != nullptr;
}

/// Its buffer is flushed at exit, and must be only once.
static bool leaves_custom_stream() {
  const cookie_io_functions_t functions{.write = [](void* /*cookie*/, const char* text, size_t size) -> ssize_t {
    FILE* log = std::fopen("log", "a");
    if (log == nullptr) return -1;
    std::fwrite(text, 1, size, log);
    std::fclose(log);
    return static_cast<ssize_t>(size);
  }};
  return std::fputs("once", fopencookie(nullptr, "w", functions)) >= 0;
}

static bool forbids_clone() {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone, 0, 1),
                                    BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/// Any other system call kills it.
static bool allows_only(std::vector<uint32_t> calls) {
  calls.insert(calls.end(),
               {SYS_write, SYS_exit_group, SYS_clock_nanosleep, SYS_brk, SYS_getrandom, SYS_mmap, SYS_munmap});
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::vector<sock_filter> rules{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
  for (const uint32_t call : calls)
    rules.insert(rules.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)});
  rules.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS));
  const sock_fprog filter{static_cast<uint16_t>(rules.size()), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) != 0)
    return false;
  for (int round = 0; round < 3; ++round) {
    allocate_and_work();
    usleep(1000);
  }
  return true;
}

static bool lives_within_own_limit() {
  const rlimit limit{256U << 20U, 256U << 20U};
  if (setrlimit(RLIMIT_AS, &limit) != 0) return false;
  std::thread(allocate_and_work).join();
  kept = std::malloc(64U << 20U);
  return kept != nullptr;
}

int main(int /*argc*/, char** argv) {
  const std::string_view chosen = argv[1];
  if (chosen == "streams") std::ios::sync_with_stdio(false);
  const bool is_fine =
      chosen == "streams" || (chosen == "small-stack" && fits_small_stack()) ||
      (chosen == "dlerror" && keeps_dlerror()) || (chosen == "custom-stream" && leaves_custom_stream()) ||
      (chosen == "allow-list" && allows_only({SYS_rt_sigreturn})) || (chosen == "no-signals" && allows_only({})) ||
      (chosen == "address-limit" && lives_within_own_limit()) || (chosen == "sandbox" && forbids_clone()) ||
      (chosen == "plugin" && dlopen("./waiting.so", RTLD_NOW) != nullptr);
  std::puts(is_fine ? "fine" : "disturbed");
}
