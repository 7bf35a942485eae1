#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/fs.h>
#include <sys/ioctl.h>
#endif

#include <csignal>

#include <tarry/base/error.h>
#include <tarry/base/file.h>

namespace tarry {
namespace {

std::optional<FileStamp> stamp_of_regular_file(const Descriptor& file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{status.st_ino, static_cast<uint64_t>(status.st_size),
                   static_cast<Nanoseconds>(status.st_mtim.tv_sec) * kSecond + status.st_mtim.tv_nsec};
}

}  // namespace

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

MemoryMap::~MemoryMap() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

HeldFile::HeldFile(const std::string& path) : location_(path) {
  struct stat status{};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  descriptor_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::string own = "/proc/self/fd/" + std::to_string(descriptor_.get());
  if (access(own.c_str(), R_OK) == 0) location_ = own;
}

MappedFile::MappedFile(const std::string& path, uint64_t copy_limit) {
  // The path may come from a stranger's profile, and merely opening a device can set it off.
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    fail(path + " is not a regular file");
  descriptor_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!descriptor_) fail_with_errno("cannot open " + path);
  const std::optional<FileStamp> stamp = stamp_of_regular_file(descriptor_);
  if (!stamp) fail(path + " is not a regular file");
  stamp_ = *stamp;
  if (stamp_.size == 0) return;
  is_copy_ = stamp_.size <= copy_limit;
  void* start = is_copy_ ? mmap(nullptr, stamp_.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                         : mmap(nullptr, stamp_.size, PROT_READ, MAP_PRIVATE, descriptor_.get(), 0);
  if (start == MAP_FAILED) fail_with_errno("cannot read " + path);
  map_ = MemoryMap(start, stamp_.size);
  if (is_copy_ && pread(descriptor_.get(), start, stamp_.size, 0) != static_cast<ssize_t>(stamp_.size))
    fail(path + " changed as it was read");
}

bool MappedFile::changed() const { return stamp_of_regular_file(descriptor_) != stamp_; }

std::optional<uint64_t> MappedFile::generation() const {
#ifdef __linux__
  if (long number = 0; ioctl(descriptor_.get(), FS_IOC_GETVERSION, &number) == 0) return static_cast<uint32_t>(number);
#endif
  return std::nullopt;
}

void allow_many_open_files() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void survive_truncated_files() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int number, siginfo_t* fault, void* /*context*/) {
    const auto page_size = static_cast<uintptr_t>(getpagesize());
    char* page = static_cast<char*>(fault->si_addr) - reinterpret_cast<uintptr_t>(fault->si_addr) % page_size;
    if (fault->si_code != BUS_ADRERR ||
        mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
      std::signal(number, SIG_DFL);
    }
  };
  sigaction(SIGBUS, &action, nullptr);
}

}  // namespace tarry
