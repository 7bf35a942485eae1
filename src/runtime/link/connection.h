#pragma once

#include <wire/link.h>

namespace tarry::runtime {

/// The memory shared with the recorder, which is mapped on the first call. Null if there is no recorder.
wire::LinkControl* link_control();
/// The same, for a constructor that runs before the C library has the environment.
wire::LinkControl* link_control(char** environment);

/// A descriptor for the shared memory at `path`; negative if it is out of this process's reach.
long open_link(const char* path);

/// Maps one ring, so that the program's address space grows only with its threads. Null if there is no room.
wire::RingWords* map_ring(wire::LinkControl& control, uint32_t number);

/// Whether the recorder still takes events. Once it has gone, `link_control` is null.
bool recorder_is_there();

void ring_bell(wire::LinkControl& control);

namespace detail {
extern std::atomic<uint32_t>* image;
}

/// The number of this program image. It is zero in a new child of a fork, until `register_image`.
inline uint32_t current_image() { return detail::image->load(std::memory_order_relaxed); }
uint32_t register_image(wire::LinkControl& control);

/// See `wire::RingControl::executed_by`.
int32_t executed_by(int32_t pid);

/// Whether this process is in a PID namespace of its own, where its ids mean nothing to the recorder.
bool has_foreign_ids();

}  // namespace tarry::runtime
