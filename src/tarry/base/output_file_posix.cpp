#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <tarry/base/error.h>
#include <tarry/base/output_file.h>

namespace tarry {

OutputFile::OutputFile(std::string path, bool replace) : path_(std::move(path)) {
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (exists && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode))) {
    descriptor_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (exists && !S_ISREG(status.st_mode)) {
    fail("cannot write " + path_ + ": it is not a file");
  } else if (exists && replace) {
    if (std::filesystem::is_symlink(path_)) path_ = std::filesystem::canonical(path_);
    provisional_path_ = path_ + ".XXXXXX";
    descriptor_ = Descriptor(mkostemp(provisional_path_.data(), O_CLOEXEC));
  } else {
    provisional_path_ = path_;
    descriptor_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!descriptor_ && errno == EEXIST) fail(path_ + " exists. Choose another name with -o, or replace it with -f.");
  }
  if (!descriptor_) fail_with_errno("cannot write " + path_);
}

OutputFile::~OutputFile() {
  if (!provisional_path_.empty()) unlink(provisional_path_.c_str());
}

void OutputFile::write(std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = ::write(descriptor_.get(), data.data(), data.size());
    if (written < 0 && errno != EINTR) fail_with_errno("cannot write " + path_);
    if (written <= 0) continue;
    data.remove_prefix(written);
    size_ += written;
  }
}

void OutputFile::keep() {
  const bool needs_rename = !provisional_path_.empty() && provisional_path_ != path_;
  if (needs_rename && std::rename(provisional_path_.c_str(), path_.c_str()) != 0) {
    fail_with_errno("cannot replace " + path_);
  }
  provisional_path_.clear();
}

std::optional<std::string> OutputFile::find() const {
  struct stat own{};
  if (fstat(descriptor_.get(), &own) != 0 || !S_ISREG(own.st_mode)) return path_;
  // Writing to a file that was emptied leaves a hole at its start, and its size as expected.
  char first = 0;
  const bool has_hole = pread(descriptor_.get(), &first, 1, 0) == 1 && first == 0;
  if (static_cast<uint64_t>(own.st_size) != size_ || has_hole) fail("something else has written over " + path_);
  std::error_code error;
  const std::string moved = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor_.get()), error);
  for (const std::string& path : {path_, moved}) {
    if (struct stat found{};
        stat(path.c_str(), &found) == 0 && found.st_dev == own.st_dev && found.st_ino == own.st_ino)
      return path;
  }
  return std::nullopt;
}

void OutputFile::copy_to(OutputFile& other) const {
  std::array<char, 1U << 16U> buffer{};
  for (off_t offset = 0, count = 0; (count = pread(descriptor_.get(), buffer.data(), buffer.size(), offset)) != 0;
       offset += count) {
    if (count < 0) fail_with_errno("cannot read " + path_);
    other.write({buffer.data(), static_cast<size_t>(count)});
  }
}

}  // namespace tarry
