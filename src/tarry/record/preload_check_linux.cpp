#include <unistd.h>
#include <wire/link.h>
#include <wire/preloading.h>

#include <tarry/record/preload_check.h>

namespace tarry {

std::string obstacle_to_preloading(const std::string& path, std::span<const std::string> settings) {
  return describe_obstacle(wire::obstacle_to_preloading([](auto... values) { return syscall(values...); }, AT_FDCWD,
                                                        path.c_str(),
                                                        find_setting(wire::kPreloadSetting, settings).value_or("")));
}

std::string describe_obstacle(wire::Obstacle obstacle) {
  using enum wire::Obstacle;
  switch (obstacle) {
    case Unreadable:
      return "could not be opened, so there is no telling whether it can take tarry's runtime. Record a readable copy, "
             "or raise ulimit -n.";
    case Privileged:
      return "is setuid or setgid, or has capabilities, so the loader ignores tarry's runtime. Record a plain copy.";
    case OtherProcessor:
      return "is built for another processor or word size than tarry's runtime. Record a native 64-bit build.";
    case Static:
      return "is linked statically, so tarry's runtime cannot be loaded into it. Link it without -static (Rust: for a "
             "-gnu target, without crt-static).";
    case OtherLibrary:
      return "uses musl or an old glibc, and tarry's runtime needs glibc 2.35 or later. Build it for that.";
    case Sanitizer:
      return "is built with a sanitizer, which replaces the same functions as tarry's runtime. Build it without "
             "-fsanitize.";
    case Traced:
      return "runs under a debugger or tracer, which would see tarry's runtime. Record it by itself.";
    case Unreachable:
      return "runs as another user, or in a container or sandbox, where it cannot reach tarry. Run tarry as that user, "
             "or in there.";
    default:
      return {};
  }
}

}  // namespace tarry
