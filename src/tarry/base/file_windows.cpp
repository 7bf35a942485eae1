#include <tarry/base/file.h>
#include <tarry/base/system_windows.h>

namespace tarry {
namespace {

std::optional<FileStamp> stamp_of(const Descriptor& file) {
  constexpr Nanoseconds kBeforeUnix = 11'644'473'600 * kSecond;
  const auto join = [](uint64_t high, uint64_t low) { return high << 32U | low; };
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK || GetFileInformationByHandle(handle_of(file), &facts) == 0)
    return std::nullopt;
  return FileStamp{join(facts.nFileIndexHigh, facts.nFileIndexLow), join(facts.nFileSizeHigh, facts.nFileSizeLow),
                   nanoseconds_in(facts.ftLastWriteTime) - kBeforeUnix};
}

}  // namespace

void Descriptor::close() {
  if (number_ >= 0) _close(std::exchange(number_, -1));
}

MemoryMap::~MemoryMap() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

/// Windows lets nobody replace a mapped file, so a copy lets go of it.
HeldFile::HeldFile(const std::string& path) : location_(path) {}

MappedFile::MappedFile(const std::string& path, uint64_t copy_limit)
    : descriptor_(
          descriptor_of(CreateFileA(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                    nullptr, OPEN_EXISTING, 0, nullptr))) {
  if (!descriptor_) fail_with_last_error("cannot open " + path);
  const std::optional<FileStamp> stamp = stamp_of(descriptor_);
  if (!stamp) fail(path + " is not a regular file");
  stamp_ = *stamp;
  if (stamp_.size == 0) return;
  is_copy_ = stamp_.size <= std::min<uint64_t>(copy_limit, MAXDWORD);
  const auto size = static_cast<DWORD>(is_copy_ ? stamp_.size : 0);
  const Handle mapping(CreateFileMappingA(is_copy_ ? INVALID_HANDLE_VALUE : handle_of(descriptor_), nullptr,
                                          is_copy_ ? PAGE_READWRITE : PAGE_READONLY, 0, size, nullptr));
  void* start =
      mapping ? MapViewOfFile(mapping.get(), is_copy_ ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, stamp_.size) : nullptr;
  if (start == nullptr) fail_with_last_error("cannot read " + path);
  map_ = MemoryMap(start, stamp_.size);
  if (!is_copy_) return;
  if (DWORD read = 0; ReadFile(handle_of(descriptor_), start, size, &read, nullptr) == 0 || read != size)
    fail(path + " changed as it was read");
  descriptor_.close();
}

bool MappedFile::changed() const { return descriptor_ && stamp_of(descriptor_) != stamp_; }

void allow_many_open_files() {}  // Handles have no low limit.

}  // namespace tarry
