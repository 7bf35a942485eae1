#pragma once

namespace tarry::runtime {

/// A library that is opened with RTLD_DEEPBIND looks for `malloc` among its own dependencies first, and so would pass
/// the runtime by. This makes the allocator's table of symbols give the runtime's functions. Call it once all of
/// the `NextFunction`s have been found.
void redirect_allocator_symbols();

}  // namespace tarry::runtime
