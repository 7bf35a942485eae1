// Usage: reexec [times=200]
// One of three busy threads replaces the process, again and again. Exits with 7 in the end.
#include <unistd.h>

#include <string>
#include <thread>

#include "common.h"

int main(int argc, char** argv) {
  const long times = arg(argc, argv, 1, 200);
  if (times == 0) return 7;
  std::thread([] { burn(1'000'000); }).detach();
  std::thread([=] {
    burn(5);
    execl(argv[0], argv[0], std::to_string(times - 1).c_str(), nullptr);
  }).detach();
  burn(1'000'000);
}
