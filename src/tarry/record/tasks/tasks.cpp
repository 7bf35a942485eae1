#include <algorithm>

#include <tarry/record/tasks/tasks.h>

namespace tarry {

LiveThread& Tasks::thread(pid_t pid, pid_t tid, pid_t parent) {
  if (LiveThread* found = find(tid)) return *found;
  std::shared_ptr<LiveProcess> process = processes_[pid].lock();
  if (!process)
    processes_[pid] = process = std::make_shared<LiveProcess>(LiveProcess{rows_.row_for_living(pid, parent), pid});
  const ThreadId id =
      profile_.threads.add({process->id, static_cast<uint64_t>(tid), profile_.processes[process->id].name});
  return threads_[tid] = LiveThread{id, tid, process};
}

LiveThread* Tasks::find(pid_t tid) {
  const auto found = threads_.find(tid);
  return found != threads_.end() ? &found->second : nullptr;
}

LiveThread* Tasks::only_thread_of(pid_t pid) {
  const auto process = processes_.find(pid);
  if (process == processes_.end() || process->second.use_count() != 1) return nullptr;
  return &std::ranges::find(threads_, pid, [](const auto& entry) { return entry.second.process->pid; })->second;
}

LiveThread& Tasks::forked(pid_t parent_pid, pid_t parent_tid, pid_t pid, pid_t tid) {
  const LiveThread& parent = thread(parent_pid, parent_tid);
  LiveThread& child = thread(pid, tid, pid != parent_pid ? parent_pid : 0);
  if (pid != parent_pid) child.process->code = parent.process->code;
  profile_.threads[child.id].name = profile_.threads[parent.id].name;
  return child;
}

void Tasks::become_first(pid_t tid) {
  auto entry = threads_.extract(tid);
  entry.key() = entry.mapped().tid = entry.mapped().process->pid;
  threads_.erase(entry.key());
  threads_.insert(std::move(entry));
}

void Tasks::executed(LiveThread& thread, std::string_view name) {
  *thread.process = {thread.process->id, thread.process->pid};
  thread.outer_stack = {};
  renamed(thread, name);
}

void Tasks::renamed(const LiveThread& thread, std::string_view name) {
  profile_.threads[thread.id].name = profile_.intern(name);
}

void Tasks::ended(pid_t tid) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  const pid_t pid = found->second.process->pid;
  threads_.erase(found);
  if (!processes_[pid].expired()) return;
  processes_.erase(pid);
  rows_.ended(pid);
}

void Tasks::poll_code(const LiveThread& thread, bool is_urgent) {
  LiveProcess& process = *thread.process;
  process.mappings.refresh(thread.tid, process.id, process.code, modules_, is_urgent);
}

}  // namespace tarry
