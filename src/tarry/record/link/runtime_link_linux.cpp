#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/record/link/runtime_link.h>
#include <tarry/record/preload_check.h>

namespace tarry {
namespace {

std::string path_of(const Descriptor& descriptor) { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor.get()); }

}  // namespace

std::string find_runtime(std::string_view name) {
  namespace fs = std::filesystem;
  // This code is in the tarry program, or in the library that another program has loaded.
  Dl_info unused;
  link_map* own = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_runtime), &unused, reinterpret_cast<void**>(&own), RTLD_DL_LINKMAP);
  const bool is_library = own != nullptr && *own->l_name != 0;
  const fs::path own_folder =
      (is_library ? fs::canonical(own->l_name) : fs::read_symlink("/proc/self/exe")).parent_path();
  const fs::path installed = (own_folder / (is_library ? "tarry" : TARRY_RUNTIME_FOLDER)).lexically_normal();
  const std::string file = fmt::format("libtarry-{}.so", name);
  for (const fs::path& folder : {own_folder, installed}) {
    if (std::error_code error; fs::is_regular_file(folder / file, error)) return folder / file;
  }
  fail(fmt::format("{} is in neither {} nor {}. Copy it along with tarry, or install tarry again.", file,
                   own_folder.string(), installed.string()));
}

RuntimeLink::RuntimeLink(std::string_view runtime_name, bool keeps_arguments)
    : file_(memfd_create(kLinkName, MFD_CLOEXEC)) {
  std::string library_path = find_runtime(runtime_name);
  if (library_path.find_first_of(" :$") != std::string::npos) {  // The loader would split or expand it there.
    library_ = Descriptor(open(library_path.c_str(), O_RDONLY | O_CLOEXEC));
    library_path = path_of(library_);
  }
  rlimit space{RLIM_INFINITY};
  rlimit file_size{RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_FSIZE, &file_size);
  ring_count_ = std::min(wire::rings_within(space.rlim_cur / 16), wire::rings_within(file_size.rlim_cur / 2));
  const size_t size = wire::size_with(ring_count_);
  const auto previous = std::signal(SIGXFSZ, SIG_IGN);
  const bool has_size = file_ && ftruncate(file_.get(), static_cast<off_t>(size)) == 0;
  std::signal(SIGXFSZ, previous);
  void* start = has_size ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0) : MAP_FAILED;
  if (start == MAP_FAILED)
    fail_with_errno("cannot reserve " + format_size(size) + " of shared address space (see ulimit -v and -f)");
  map_ = {start, size};
  wire::LinkControl& control = memory().control;
  control.magic = wire::kLinkMagic;
  control.ring_count = ring_count_;
  control.user = getuid();
  control.keeps_arguments = keeps_arguments;
  library_path.copy(control.library_path.data(), control.library_path.size() - 1);
  path_of(file_).copy(control.link_path.data(), control.link_path.size() - 1);
  control.epoch = monotonic_now() - kSecond;  // The coarse clock lags.
  wire::hold_for_life(control.held_by_recorder);
}

std::vector<std::string> RuntimeLink::last_settings(std::span<const std::string> settings) const {
  const wire::LinkControl& control = memory().control;
  const std::string others = find_setting(wire::kPreloadSetting, settings).value_or("");
  return {
      fmt::format("{}{}{}{}", wire::kPreloadSetting, control.library_path.data(), others.empty() ? "" : ":", others),
      fmt::format("{}{}", wire::kLinkSetting, control.link_path.data())};
}

void RuntimeLink::wait(Nanoseconds longest) const {
  std::atomic<uint32_t>& doorbell = memory().control.doorbell;
  const timespec timeout{0, static_cast<long>(longest)};
  syscall(SYS_futex, &doorbell, FUTEX_WAIT, 0, &timeout);
  doorbell = 0;
}

void RuntimeLink::close() const {
  wire::LinkControl& control = memory().control;
  pthread_mutex_unlock(&control.held_by_recorder);
  for (uint32_t ring = 0; ring < std::min(control.ring_limit.load(), ring_count_); ++ring) {
    wake_writer(control.rings[ring]);
  }
}

Nanoseconds tick_length() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return resolution.tv_nsec;
}

void wake_writer(wire::RingControl& ring) {
  if (ring.is_waiting.exchange(0) != 0) syscall(SYS_futex, &ring.is_waiting, FUTEX_WAKE, 1);
}

}  // namespace tarry
