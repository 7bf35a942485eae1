#pragma once

#include <tarry/base/byte_cursor.h>
#include <tarry/base/error.h>

namespace tarry {

struct FailOnOverrun {
  [[noreturn]] void operator()() const { fail("the data ends early"); }
};

/// Throws on a read past the end, so that a parser reads like its format.
using ByteReader = BasicByteCursor<FailOnOverrun>;

}  // namespace tarry
