#include <fmt/core.h>

#include <tarry/record/windows/debuggees.h>
#include <tarry/record/windows/launch.h>
// After windows.h, which it needs.
#include <winternl.h>

namespace tarry {
namespace {

constexpr DWORD kEmulatedBreakpoint = 0x4000001F;

/// A program that sees a debugger may stop at breakpoints of its own, or take slower paths.
void hide_debugger(HANDLE process) {
  PROCESS_BASIC_INFORMATION facts{};
  const BYTE no = 0;
  if (NT_SUCCESS(NtQueryInformationProcess(process, ProcessBasicInformation, &facts, sizeof facts, nullptr)))
    WriteProcessMemory(process, &facts.PebBaseAddress->BeingDebugged, &no, sizeof no, nullptr);
}

}  // namespace

Debuggees::Debuggees(const RecordOptions& options, LiveProfile& live) : options_(options), live_(live), images_(live) {}

Debuggees::~Debuggees() {
  // A breakpoint that finds no debugger would end the process.
  const auto awaits_greeting = [&] {
    return std::ranges::any_of(processes_, [](const auto& each) { return !each.second.has_greeted; });
  };
  const Nanoseconds deadline = elapsed() + 2 * kSecond;
  while (elapsed() < deadline && (handle_event(awaits_greeting() ? kMillisecond : 0) || awaits_greeting())) continue;
  for (const auto& [pid, process] : processes_) DebugActiveProcessStop(pid);
}

void Debuggees::start() {
  exit_code_.reset();
  first_ = options_.pid ? attach_as_debugger(*options_.pid) : launch_as_debugger(options_);
  DebugSetProcessKillOnExit(FALSE);
  while (!processes_.contains(first_)) {
    if (!handle_event(10 * kSecond)) fail("the program did not start within 10 s");
  }
}

bool Debuggees::handle_event(Nanoseconds patience) {
  DEBUG_EVENT event{};
  if (WaitForDebugEvent(&event, static_cast<DWORD>((patience + kMillisecond - 1) / kMillisecond)) == 0) return false;
  const std::scoped_lock lock(live_.mutex);
  ContinueDebugEvent(event.dwProcessId, event.dwThreadId, take(event));
  return true;
}

void Debuggees::add_thread(Debuggee& process, DWORD tid, HANDLE thread) {
  const Thread row{process.id, tid, live_.profile.processes[process.id].name};
  if (process.is_supported)
    process.threads.try_emplace(tid, process.handle, thread, row, options_, live_).first->second.start(elapsed());
}

void Debuggees::add_process(const DEBUG_EVENT& event) {
  const CREATE_PROCESS_DEBUG_INFO& news = event.u.CreateProcessInfo;
  const Handle file = own(news.hFile);
  Profile& profile = live_.profile;
  const ProcessId id = profile.processes.add({event.dwProcessId});
  Debuggee& process =
      processes_.try_emplace(event.dwProcessId, news.hProcess, id, LoadedModules(images_, profile, news.hProcess, id))
          .first->second;
  const std::string name(base_name(process.modules.load(news.lpBaseOfImage, file.get())));
  profile.processes[id].name = profile.intern(name);
  process.is_supported = !is_32_bit(news.hProcess);
  if (!process.is_supported) {
    profile.report({"not-followed", Severity::Warning,
                    fmt::format("{} is a 32-bit program, so its time is missing. Build it for x86-64.", name)});
  }
  add_thread(process, event.dwThreadId, news.hThread);
}

DWORD Debuggees::take_exception(Debuggee& process, const DEBUG_EVENT& event) {
  const DWORD code = event.u.Exception.ExceptionRecord.ExceptionCode;
  if (code == kEmulatedBreakpoint) return DBG_CONTINUE;
  // Closing a bad handle raises this only under a debugger. Without one, the call just fails.
  if (code == EXCEPTION_INVALID_HANDLE && event.u.Exception.dwFirstChance != 0) return DBG_CONTINUE;
  if (code != EXCEPTION_BREAKPOINT || std::exchange(process.has_greeted, true)) return DBG_EXCEPTION_NOT_HANDLED;
  hide_debugger(process.handle);
  // Attaching starts a thread just for this.
  if (options_.pid && event.dwProcessId == first_) process.threads.erase(event.dwThreadId);
  return DBG_CONTINUE;
}

DWORD Debuggees::take(const DEBUG_EVENT& event) {
  if (event.dwDebugEventCode == CREATE_PROCESS_DEBUG_EVENT) add_process(event);
  const auto found = processes_.find(event.dwProcessId);
  if (found == processes_.end()) return DBG_EXCEPTION_NOT_HANDLED;
  Debuggee& process = found->second;
  switch (event.dwDebugEventCode) {
    case EXCEPTION_DEBUG_EVENT:
      return take_exception(process, event);
    case CREATE_THREAD_DEBUG_EVENT:
      add_thread(process, event.dwThreadId, event.u.CreateThread.hThread);
      break;
    case EXIT_THREAD_DEBUG_EVENT:
      if (auto ended = process.threads.extract(event.dwThreadId); ended && process.is_counting)
        ended.mapped().stop(elapsed());
      break;
    case LOAD_DLL_DEBUG_EVENT:
      process.modules.load(event.u.LoadDll.lpBaseOfDll, own(event.u.LoadDll.hFile).get());
      break;
    case UNLOAD_DLL_DEBUG_EVENT:
      process.modules.unload(event.u.UnloadDll.lpBaseOfDll);
      break;
    case EXIT_PROCESS_DEBUG_EVENT:
      stop_counting(process);
      if (event.dwProcessId == first_) exit_code_ = event.u.ExitProcess.dwExitCode;
      processes_.erase(found);
      break;
    default:
      break;
  }
  return DBG_CONTINUE;
}

void Debuggees::sample() {
  const std::scoped_lock lock(live_.mutex);
  for (auto& [pid, process] : processes_) {
    // Until then its time goes to announcing modules to the debugger.
    if (!process.has_greeted || !process.is_supported) continue;
    if (!std::exchange(process.is_counting, true)) {
      for (auto& [tid, thread] : process.threads) thread.start(elapsed());
      continue;
    }
    // A gap can hide the start of a burst of work, so it is no longer than the number of threads calls for.
    const Nanoseconds longest_gap = std::min<size_t>(process.threads.size() / 8, 20) * kMillisecond;
    for (auto& [tid, thread] : process.threads) thread.sample(elapsed(), longest_gap, process.modules, stack_copy_);
  }
  live_.profile.status.duration = elapsed();
}

void Debuggees::stop_counting(Debuggee& process) {
  if (!std::exchange(process.is_counting, false)) return;
  for (auto& [tid, thread] : process.threads) thread.stop(elapsed());
}

void Debuggees::stop_counting() {
  const std::scoped_lock lock(live_.mutex);
  for (auto& [pid, process] : processes_) stop_counting(process);
  live_.profile.status.duration = elapsed();
}

void Debuggees::terminate() {
  for (const auto& [pid, process] : processes_) TerminateProcess(process.handle, STATUS_CONTROL_C_EXIT);
}

}  // namespace tarry
