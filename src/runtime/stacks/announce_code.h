#pragma once

#include <link.h>
#include <runtime/link/ring_writer.h>
#include <runtime/stacks/spare_stack.h>

namespace tarry::runtime {

/// Tells binaries apart, and is the same in every process. It is not zero.
uint64_t binary_key(const dl_find_object& object);

/// Tells the recorder which file holds `address`, unless this process has done so. The recorder cannot look for itself,
/// since the process may be gone by then. A lone thread that passes `waiting_with` must then wait until that is read.
void announce_code(uint64_t address, RingWriter& writer, SpareStack& spare,
                   const wire::LinkControl* waiting_with = nullptr);
void announce_all_code(RingWriter& writer, SpareStack& spare);

}  // namespace tarry::runtime
