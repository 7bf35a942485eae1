#include <cerrno>
#include <system_error>

#include <tarry/base/error.h>

namespace tarry {

void fail(std::string message, ErrorKind kind) { throw Failure(Error{std::move(message), kind}); }

void fail_with_errno(const std::string& action) {
  const int number = errno;
  fail(action + ": " + errno_text(number));
}

std::string errno_text(int number) { return std::generic_category().message(number); }

}  // namespace tarry
