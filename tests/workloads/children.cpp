// Usage: children MODE [count=2000]
//   ways    starts itself in nine ways, one after the other; each child does equal work in `child_work`, and prints its
//           environment's variables that start with LD_ or TARRY_
//   brief   forks `count` children that end at once, and prints the microseconds of CPU time that all took
//   daemon  detaches, and only then does all its work, in `serve`
//   crowd   starts `count` idle threads, and then a busy one, which does all the work in `child_work`
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <string>
#include <thread>

#include "common.h"

KEEP void child_work() { burn(400); }
KEEP void serve() { burn(600); }

template <class Start>
static void in_fork(const Start& start) {
  if (fork() == 0) start();
  wait(nullptr);
}

static void start_in_each_way(char* self) {
  std::string mode = "child";
  const std::array<char*, 3> words{self, mode.data(), nullptr};
  const std::array<char*, 1> empty{};
  const std::string command = std::string("'") + self + "' child";
  in_fork([&] { execv(self, words.data()); });
  in_fork([&] { execve(self, words.data(), empty.data()); });
  in_fork([&] { execlp(self, self, "child", nullptr); });
  in_fork([&] { fexecve(open(self, O_RDONLY), words.data(), environ); });
  in_fork([&] { std::thread([&] { execl(self, self, "child", nullptr); }).join(); });
  // NOLINTNEXTLINE(*vfork*, *Vfork*, bugprone-unsafe-functions): that is the way under test.
  if (vfork() == 0) _exit(execvp(self, words.data()));
  wait(nullptr);
  posix_spawn(nullptr, self, nullptr, nullptr, words.data(), environ);
  wait(nullptr);
  FILE* piped = std::system(command.c_str()) == 0 ? popen(command.c_str(), "w") : nullptr;
  if (piped == nullptr || pclose(piped) != 0) std::abort();
}

static long microseconds_used(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
}

int main(int argc, char** argv) {
  const std::string mode = argv[1];
  const long count = arg(argc, argv, 2, 2000);
  if (mode == "ways") start_in_each_way(argv[0]);
  if (mode == "child") {
    child_work();
    for (char** each = environ; *each != nullptr; ++each) {
      if (const std::string setting = *each; setting.rfind("LD_", 0) == 0 || setting.rfind("TARRY_", 0) == 0)
        std::puts(*each);
    }
  }
  if (mode == "brief") {
    for (long index = 0; index < count; ++index) in_fork([] { _exit(0); });
    std::printf("%ld\n", microseconds_used(RUSAGE_SELF) + microseconds_used(RUSAGE_CHILDREN));
  }
  if (mode == "daemon" && daemon(1, 0) == 0) {
    usleep(100'000);
    serve();
  }
  if (mode == "crowd") {
    for (long index = 0; index < count; ++index) std::thread(pause).detach();
    std::thread([] {
      for (int round = 0; round < 5; ++round) child_work();
    }).join();
  }
}
