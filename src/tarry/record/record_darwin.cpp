// On macOS all recording is xctrace's, so these say where to turn.

#include <tarry/record/abilities.h>
#include <tarry/record/preload_check.h>
#include <tarry/record/process/tool.h>
#include <tarry/record/process_list.h>
#include <tarry/record/record.h>

namespace tarry {

Result<RecordOutcome> record(const RecordOptions& /*options*/, const StoreFactory& /*make_store*/,
                             RecordObserver& /*observer*/) {
  return tl::unexpected(Error{"tarry's own recorder needs Linux. Use --recorder xctrace.", ErrorKind::Usage});
}

std::string obstacle_to_preloading(const std::string& /*path*/, std::span<const std::string> /*settings*/) {
  return {};
}

std::string program_name_of(int pid) { return std::to_string(pid); }

std::vector<ListedProcess> busiest_processes() { return {}; }

int process_named(const std::string& /*name*/) { fail("--name needs Linux. Use --pid.", ErrorKind::Usage); }

std::vector<Checkup> check_machine() {
  if (run_tool({.command = {"xcrun", "--find", "xctrace"}, .captures_output = true}).status == 0) return {{"xctrace"}};
  return {{"xctrace", Checkup::No, "Install Xcode, then: sudo xcode-select --switch /Applications/Xcode.app"}};
}

}  // namespace tarry
