// Usage: idlers [threads=500] [seconds=5]
// Every thread sleeps, and wakes for a moment once a second.
#include <thread>
#include <vector>

#include "common.h"

KEEP void idle(long seconds) {
  for (long second = 0; second < seconds; ++second) std::this_thread::sleep_for(std::chrono::seconds(1));
}

int main(int argc, char** argv) {
  std::vector<std::thread> threads(arg(argc, argv, 1, 500));
  for (std::thread& thread : threads) thread = std::thread(idle, arg(argc, argv, 2, 5));
  for (std::thread& thread : threads) thread.join();
}
