#include <poll.h>

#include <tarry/record/watch/watching_sampler.h>

namespace tarry {

short wait_for_descriptors(std::span<const int> descriptors, Nanoseconds nap) {
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN});
  const timespec timeout{0, static_cast<long>(nap)};
  ppoll(watched.data(), watched.size(), &timeout, nullptr);
  return watched.back().revents;
}

}  // namespace tarry
