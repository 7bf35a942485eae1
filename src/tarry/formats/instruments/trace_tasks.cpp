#include <tarry/base/text.h>
#include <tarry/formats/instruments/trace_tasks.h>

namespace tarry::instruments {

void TraceTasks::name_process(uint64_t pid, std::string_view name) {
  if (!name.empty()) process_names_[pid] = name;
}

void TraceTasks::name_thread(uint64_t tid, std::string_view name) {
  // Instruments appends the id, as "NAME  0x1f" or "NAME (0x1f) (PROCESS, pid: 7)".
  name = trim(name.substr(0, std::min(name.find(" 0x"), name.find(" (0x"))));
  if (!name.empty()) thread_names_[tid] = name;
}

ProcessId TraceTasks::process(uint64_t pid) {
  ProcessId& id = processes_[pid];
  if (!id) id = profile_.processes.add({pid});
  return id;
}

ThreadId TraceTasks::thread(uint64_t pid, uint64_t tid) {
  ThreadId& id = threads_[{pid, tid}];
  if (!id) id = profile_.threads.add({process(pid), tid});
  return id;
}

void TraceTasks::finish() {
  for (const auto& [pid, id] : processes_) profile_.processes[id].name = profile_.intern(process_names_[pid]);
  for (const auto& [key, id] : threads_) profile_.threads[id].name = profile_.intern(thread_names_[key.second]);
}

}  // namespace tarry::instruments
