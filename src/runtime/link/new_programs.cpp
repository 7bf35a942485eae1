// Brings the runtime into every program that this one starts, if that program can take it. One that cannot starts just
// as it would without tarry, and the recorder is told why.
//
// The C library's ways of starting a program call each other directly, so each has to be replaced. All but `system` and
// `popen` may run in a signal handler or the child of a vfork, and so take their memory from the stack.

#include <alloca.h>
#include <runtime/link/connection.h>
#include <runtime/link/link_settings.h>
#include <runtime/link/new_programs.h>
#include <runtime/link/next_function.h>
#include <runtime/link/system.h>
#include <runtime/link/watched_calls.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <wire/preloading.h>

#include <charconv>
#include <climits>
#include <cstdarg>
#include <cstdio>

namespace tarry::runtime {
namespace {

using Words = char* const*;
using wire::Obstacle;

constexpr auto kSystemCall = [](auto... values) { return system_call(values...); };

struct Program {
  const char* path;
  Words arguments;
  Words environment;
  bool searches_path = false;
  int folder = AT_FDCWD;
};

/// Tells the recorder that process `pid` runs `path`, with the runtime unless there is an obstacle.
void post_program(wire::LinkControl& control, long pid, long parent, const char* path, Words arguments,
                  Obstacle obstacle) {
  control.programs.post([&](wire::ProgramNotice& notice) {
    notice.pid = static_cast<int32_t>(pid);
    notice.parent = static_cast<int32_t>(parent);
    notice.obstacle = obstacle;
    notice.name = {};
    if (obstacle == Obstacle::None) system_call(SYS_prctl, PR_GET_NAME, notice.name.data());
    notice.text[0] = '\0';
    const size_t folder = std::max(system_call(SYS_getcwd, notice.text.data(), notice.text.size() / 2), 1L);
    TextBuffer text{std::span(notice.text).subspan(folder)};
    text << path << '\0';
    for (Words word = arguments; word != nullptr && *word != nullptr && !text.is_cut(); ++word) {
      // A compiler's options would crowd out its files.
      if (control.keeps_arguments || word == arguments || **word != '-') text << *word << '\0';
    }
    notice.size = folder + text.size();
  });
}

std::string_view users_preload(Words environment) {
  const char* value = find_setting(environment, wire::kPreloadSetting);
  return value != nullptr ? value : "";
}

bool can_reach_recorder(const wire::LinkControl& control) {
  if (system_call(SYS_getuid) != control.user || system_call(SYS_geteuid) != control.user || has_foreign_ids() ||
      system_call(SYS_faccessat, AT_FDCWD, control.library_path.data(), R_OK) != 0)
    return false;
  const long file = open_link(control.link_path.data());
  return file >= 0 && system_call(SYS_close, file) == 0;
}

[[gnu::noinline]] bool is_traced() {
  const long file = system_call(SYS_openat, AT_FDCWD, "/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 512> text{};
  system_call(SYS_read, file, text.data(), text.size() - 1);
  system_call(SYS_close, file);
  return std::strstr(text.data(), "\nTracerPid:\t0") == nullptr && std::strstr(text.data(), "\nTracerPid:") != nullptr;
}

Obstacle obstacle_of_file(const Program& program, const char* path) {
  return wire::obstacle_to_preloading(kSystemCall, program.folder, path, users_preload(program.environment));
}

Obstacle obstacle_on_path(const Program& program) {
  const char* setting = find_setting(environ, "PATH=");
  const std::string_view folders = setting != nullptr ? setting : "/bin:/usr/bin";
  const size_t size = std::min<size_t>(folders.size() + std::strlen(program.path) + 2, PATH_MAX);
  const std::span room(static_cast<char*>(alloca(size)), size);
  for (const char* start = folders.begin();; ++start) {
    const std::string_view folder(start, std::find(start, folders.end(), ':'));
    TextBuffer path(room);
    path << folder << (folder.empty() ? "" : "/") << program.path << '\0';
    if (!path.is_cut() && system_call(SYS_faccessat, AT_FDCWD, path.data(), X_OK) == 0) {
      if (const Obstacle found = obstacle_of_file(program, path.data()); found != Obstacle::NoProgram) return found;
    }
    start = folder.end();
    if (start == folders.end()) return Obstacle::NoProgram;
  }
}

Obstacle obstacle_of(const wire::LinkControl& control, const Program& program) {
  const bool searches = program.searches_path && std::strchr(program.path, '/') == nullptr;
  const Obstacle obstacle = searches ? obstacle_on_path(program) : obstacle_of_file(program, program.path);
  if (obstacle != Obstacle::None) return obstacle;
  if (!can_reach_recorder(control)) return Obstacle::Unreachable;
  return signal_hooks != nullptr && is_traced() ? Obstacle::Traced : Obstacle::None;
}

/// Null if the program is to be left alone in any case: it belongs to another tarry, or ldd would list the runtime.
wire::LinkControl* control_for(const Program& program) {
  // The kernel answers a bad pointer with an error, which the caller may be testing.
  const auto is_bad = [](const auto* pointer) {
    return pointer != nullptr && !is_readable(reinterpret_cast<uint64_t>(pointer));
  };
  if (program.path == nullptr || is_bad(program.path) || is_bad(program.arguments) || is_bad(program.environment) ||
      find_setting(program.environment, wire::kLinkSetting) != nullptr ||
      find_setting(program.environment, "LD_TRACE_LOADED_OBJECTS=") != nullptr)
    return nullptr;
  return link_control() != nullptr && recorder_is_there() ? link_control() : nullptr;
}

/// Calls `start` with `environment` and the two settings.
template <class Start>
int start_with_runtime(const wire::LinkControl& control, Words environment, uint64_t exec_caller, const Start& start) {
  const std::string_view library = control.library_path.data();
  const std::string_view others = users_preload(environment);
  const size_t size = library.size() + others.size() + 2 * LinkSetting::kLongest;
  TextBuffer text({static_cast<char*>(alloca(size)), size});
  text << wire::kPreloadSetting << library << (others.empty() ? "" : ":") << others << '\0';
  char* link = text.data() + text.size();
  write_link_setting(control, exec_caller, text << wire::kLinkSetting);
  text << '\0';

  size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  char** all = static_cast<char**>(alloca((count + 3) * sizeof(char*)));
  std::ranges::copy(std::array<char*, 3>{text.data(), link, nullptr}, std::copy_n(environment, count, all));
  return start(all);
}

template <class Execute>
int replace_process(const Program& program, const Execute& execute) {
  wire::LinkControl* control = control_for(program);
  const Obstacle obstacle = control != nullptr ? obstacle_of(*control, program) : Obstacle::NoProgram;
  if (obstacle == Obstacle::None) {
    start_with_runtime(*control, program.environment, std::max(system_call(SYS_gettid), 0L), execute);
    if (errno != E2BIG) return -1;
  } else if (obstacle != Obstacle::NoProgram) {
    post_program(*control, has_foreign_ids() ? 0 : system_call(SYS_getpid), system_call(SYS_getppid), program.path,
                 program.arguments, obstacle);
  }
  return execute(program.environment);
}

template <class Spawn>
int spawn_process(const Program& program, pid_t* result, const Spawn& spawn) {
  wire::LinkControl* control = control_for(program);
  const Obstacle obstacle = control != nullptr ? obstacle_of(*control, program) : Obstacle::NoProgram;
  pid_t own = 0;
  pid_t* pid = result != nullptr ? result : &own;
  const auto start = [&](Words environment) { return spawn(pid, environment); };
  if (obstacle == Obstacle::None) {
    if (const int error = start_with_runtime(*control, program.environment, 0, start); error != E2BIG) return error;
  }
  const int error = start(program.environment);
  if (error == 0 && obstacle != Obstacle::None && obstacle != Obstacle::NoProgram) {
    post_program(*control, has_foreign_ids() ? 0 : *pid, system_call(SYS_getpid), program.path, program.arguments,
                 obstacle);
  }
  return error;
}

void add_quoted(TextBuffer& out, std::string_view text) {
  out << '\'';
  for (const char letter : text) letter == '\'' ? out << "'\\''" : out << letter;
  out << '\'';
}

/// `system` and `popen` give their shell the process's own environment, which other threads may be reading. So that
/// shell is told to become another one that has the runtime.
template <class Run>
auto run_in_shell(const char* command, const Run& run) {
  constexpr size_t kLongestCommand = 4096;
  const Program shell{"/bin/sh", nullptr, environ};
  const wire::LinkControl* control = command != nullptr ? control_for(shell) : nullptr;
  if (control == nullptr || std::strlen(command) > kLongestCommand || obstacle_of(*control, shell) != Obstacle::None)
    return run(command);
  const std::string_view library = control->library_path.data();
  const size_t size = 4 * (std::strlen(command) + library.size()) + 2 * LinkSetting::kLongest;
  TextBuffer text({static_cast<char*>(alloca(size)), size});
  add_quoted(text << "export " << wire::kPreloadSetting, library);
  text << (users_preload(environ).empty() ? "" : ":\"$LD_PRELOAD\"") << ' ' << wire::kLinkSetting;
  write_link_setting(*control, 0, text);
  add_quoted(text << "; exec /bin/sh -c -- ", command);
  text << " sh" << '\0';
  return run(text.data());
}

int execute_file(const char* path, Words arguments, Words environment) {
  TARRY_NEXT static NextFunction<int(const char*, Words, Words)> next("execve");
  return replace_process({path, arguments, environment}, [&](Words all) { return next(path, arguments, all); });
}

int execute_on_path(const char* file, Words arguments, Words environment) {
  TARRY_NEXT static NextFunction<int(const char*, Words, Words)> next("execvpe");
  return replace_process({file, arguments, environment, true}, [&](Words all) { return next(file, arguments, all); });
}

template <class Execute>
int execute_descriptor(int file, Words arguments, Words environment, const Execute& execute) {
  std::array<char, 32> path{"/proc/self/fd/"};
  std::to_chars(path.data() + std::strlen(path.data()), &path.back(), file);
  return replace_process({path.data(), arguments, environment}, execute);
}

/// For execl and its kin. The environment follows the arguments only for execle.
int execute_list(int (*execute)(const char*, Words, Words), const char* path, const char* first, va_list rest,
                 bool has_environment) {
  va_list counted;
  va_copy(counted, rest);
  size_t count = 0;
  for (const char* word = first; word != nullptr; word = va_arg(counted, char*)) ++count;
  va_end(counted);
  char** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (size_t index = 1; index <= count; ++index) arguments[index] = va_arg(rest, char*);
  return execute(path, arguments, has_environment ? va_arg(rest, Words) : environ);
}

/// It runs ahead of the runtime's other constructors. The C library passes these three to each.
[[gnu::constructor(101)]] void enter_program(int /*count*/, char** arguments, char** environment) {
  wire::LinkControl* control = link_control(environment);
  if (environ != nullptr && environ != environment) hide_link_settings(environ);
  hide_link_settings(environment);
  if (control == nullptr) return;
  std::array<char, 1024> path{};
  system_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path.data(), path.size() - 1);
  post_program(*control, system_call(SYS_getpid), system_call(SYS_getppid), path.data(), arguments, Obstacle::None);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TARRY_EXECUTES_LIST(name, execute, has_environment)                       \
  TARRY_DEFINE(int, name, const char* path, const char* first, ...) {             \
    va_list rest;                                                                 \
    va_start(rest, first);                                                        \
    const int result = execute_list(execute, path, first, rest, has_environment); \
    va_end(rest);                                                                 \
    return result;                                                                \
  }

#define TARRY_SPAWNS(name, searches_path)                                                                              \
  TARRY_DEFINE(int, name, pid_t* result, const char* path, const void* actions, const void* attributes,                \
               Words arguments, Words environment) {                                                                   \
    TARRY_NEXT static NextFunction<int(pid_t*, const char*, const void*, const void*, Words, Words)> next(#name);      \
    return spawn_process({path, arguments, environment, searches_path}, result,                                        \
                         [&](pid_t* pid, Words all) { return next(pid, path, actions, attributes, arguments, all); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

TARRY_DEFINE(int, execve, const char* path, Words arguments, Words environment) {
  return execute_file(path, arguments, environment);
}
TARRY_DEFINE(int, execvpe, const char* file, Words arguments, Words environment) {
  return execute_on_path(file, arguments, environment);
}
TARRY_DEFINE(int, execv, const char* path, Words arguments) { return execute_file(path, arguments, environ); }
TARRY_DEFINE(int, execvp, const char* file, Words arguments) { return execute_on_path(file, arguments, environ); }
TARRY_EXECUTES_LIST(execl, execute_file, false)
TARRY_EXECUTES_LIST(execle, execute_file, true)
TARRY_EXECUTES_LIST(execlp, execute_on_path, false)
TARRY_SPAWNS(posix_spawn, false)
TARRY_SPAWNS(posix_spawnp, true)

TARRY_DEFINE(int, fexecve, int file, Words arguments, Words environment) {
  TARRY_NEXT static NextFunction<int(int, Words, Words)> next("fexecve");
  const auto execute = [&](Words all) { return next(file, arguments, all); };
  return environment == nullptr ? execute(environment) : execute_descriptor(file, arguments, environment, execute);
}

TARRY_DEFINE(int, execveat, int folder, const char* path, Words arguments, Words environment, int flags) {
  TARRY_NEXT static NextFunction<int(int, const char*, Words, Words, int)> next("execveat");
  const auto execute = [&](Words all) { return next(folder, path, arguments, all, flags); };
  if ((flags & AT_EMPTY_PATH) != 0 && path != nullptr && *path == '\0')
    return execute_descriptor(folder, arguments, environment, execute);
  return replace_process({path, arguments, environment, false, folder}, execute);
}

int run_system(const char* command) {
  TARRY_NEXT static NextFunction<int(const char*)> next("system");
  return run_in_shell(command, [](const char* text) { return next(text); });
}

// A runtime that watches waits has its own.
TARRY_EXPORT __attribute__((weak)) int replacement_of_system(const char* command) asm("system");
int replacement_of_system(const char* command) { return run_system(command); }

TARRY_DEFINE(FILE*, popen, const char* command, const char* mode) {
  TARRY_NEXT static NextFunction<FILE*(const char*, const char*)> next("popen");
  return run_in_shell(command, [&](const char* text) { return next(text, mode); });
}

}  // namespace tarry::runtime
