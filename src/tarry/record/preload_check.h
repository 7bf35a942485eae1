#pragma once

#include <wire/notices.h>

#include <optional>
#include <span>
#include <string>

namespace tarry {

/// The file that a command of this name runs. `settings` are NAME=VALUE, and go before this process's environment.
std::string locate_program(const std::string& name, std::span<const std::string> settings = {});
/// The value that such a program gets for a variable. `name` ends in "=".
std::optional<std::string> find_setting(std::string_view name, std::span<const std::string> settings);

// Each is empty if all is well, or if there is no such program. Otherwise it continues a sentence that starts with the
// program's name, and gives the way out.

/// Why tarry's runtime cannot be loaded into the program.
std::string obstacle_to_preloading(const std::string& path, std::span<const std::string> settings = {});
std::string describe_obstacle(wire::Obstacle obstacle);
/// Which allocator the program holds, whose blocks do not come from malloc.
std::string private_allocator(const std::string& path);

}  // namespace tarry
