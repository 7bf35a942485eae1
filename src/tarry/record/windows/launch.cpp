#include <fmt/core.h>

#include <tarry/binary/pe/pe_image.h>
#include <tarry/record/windows/launch.h>

namespace tarry {
namespace {

constexpr const char* kOnlyX64 = " is not an x86-64 program, and tarry.exe records no others. Build it for x86-64.";

/// As the C library splits a command line: backslashes count double only before a quote.
std::string quote_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

/// An administrator holds it, but it is off until asked for. Others can do without it for their own processes.
void enable_debug_privilege() {
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token) == 0) return;
  const Handle owner(token);
  TOKEN_PRIVILEGES privileges{1, {{{}, SE_PRIVILEGE_ENABLED}}};
  if (LookupPrivilegeValueA(nullptr, "SeDebugPrivilege", &privileges.Privileges[0].Luid) != 0)
    AdjustTokenPrivileges(token, FALSE, &privileges, 0, nullptr, nullptr);
}

std::string find_program(const std::string& name) {
  std::string path(32768, 0);
  path.resize(
      std::min<size_t>(SearchPathA(nullptr, name.c_str(), ".exe", path.size(), path.data(), nullptr), path.size()));
  if (path.empty()) fail("cannot find the program " + name, ErrorKind::ProgramNotFound);
  return path;
}

}  // namespace

bool is_32_bit(HANDLE process) {
  BOOL is_emulated = FALSE;
  return IsWow64Process(process, &is_emulated) != 0 && is_emulated != 0;
}

DWORD launch_as_debugger(const RecordOptions& options) {
  const std::string program = find_program(options.command.front());
  const PeImage::Shared image = PeImage::open(program).value_or(nullptr);
  if (image && image->architecture() != Architecture::X64) fail(program + kOnlyX64, ErrorKind::ProgramNotRunnable);
  std::string line = quote_argument(program);
  for (const std::string& word : std::span(options.command).subspan(1)) line += " " + quote_argument(word);

  // Under a debugger, Windows would check every block of the heap.
  SetEnvironmentVariableA("_NO_DEBUG_HEAP", "1");
  for (const std::string& setting : options.environment)
    SetEnvironmentVariableA(setting.substr(0, setting.find('=')).c_str(),
                            setting.substr(setting.find('=') + 1).c_str());
  STARTUPINFOA start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION started{};
  if (CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, DEBUG_PROCESS, nullptr, nullptr, &start, &started) ==
      0)
    fail_with_last_error("cannot start " + program, ErrorKind::ProgramNotRunnable);
  CloseHandle(started.hThread);
  CloseHandle(started.hProcess);
  return started.dwProcessId;
}

DWORD attach_as_debugger(int pid) {
  enable_debug_privilege();
  const std::string name = fmt::format("process {}", pid);
  const Handle process(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_SET_INFORMATION, FALSE, pid));
  if (!process && GetLastError() == ERROR_INVALID_PARAMETER) fail("there is no " + name);
  if (!process) fail_with_last_error("cannot open " + name + ", which may need an administrator's prompt");
  if (is_32_bit(process.get())) fail(name + kOnlyX64);
  if (DebugActiveProcess(pid) == 0)
    fail_with_last_error("cannot attach to " + name + ", which may have a debugger already");
  // With this, its new children are debugged too.
  constexpr int kDebugFlags = 31;
  ULONG is_inherited = 1;
  system_function<LONG WINAPI(HANDLE, int, void*, ULONG)>("ntdll.dll", "NtSetInformationProcess")(
      process.get(), kDebugFlags, &is_inherited, sizeof is_inherited);
  return pid;
}

}  // namespace tarry
