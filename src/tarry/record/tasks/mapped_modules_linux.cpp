#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/binary/vdso.h>
#include <tarry/record/tasks/mapped_modules.h>

namespace tarry {
namespace {

constexpr std::string_view kVdso = "[vdso]";
constexpr std::string_view kTimerRuntime = "libtarry-timer.so";
constexpr std::string_view kDeletedSuffix = " (deleted)";
// A script may write over a program the moment that it ends, before its samples are named. So small ones are copied.
constexpr uint64_t kLargestCopy = 16U << 20U;
constexpr uint64_t kAllCopies = 128U << 20U;

/// A binary that is overwritten in place gives no rules, rather than another program's.
class MappedFrameTables final : public FrameTables {
 public:
  using FrameTables::FrameTables;

  std::optional<unwind::FrameDescription> description_at(FileAddress address) const override {
    return object().overwritten() ? std::nullopt : FrameTables::description_at(address);
  }
};

bool is_mapped_file(const ObjectFile& file, const MappingEvent& event, const std::string& build_id) {
  if (!build_id.empty()) return file.id() == build_id;
  const FileStamp& stamp = file.file()->stamp();
  const Nanoseconds mapped_at = unix_now() - (monotonic_now() - event.time);
  const bool is_newer = stamp.modified > mapped_at && stamp.modified <= unix_now();
  // Inodes are reused at once, and on an overlay file system the kernel may report that of another layer.
  return !is_newer && (stamp.inode == event.inode || mapped_at - stamp.modified > kSecond);
}

}  // namespace

MappingEvent parse_mapping(std::string_view line, pid_t tid) {
  MappingEvent event{.pid = tid, .time = monotonic_now()};
  std::istringstream in{std::string(line)};
  RuntimeAddress end;
  std::string skipped;
  in >> std::hex >> event.range.start.value;
  in.ignore() >> end.value >> skipped >> event.file_offset >> skipped >> std::dec >> event.inode;
  event.range.size = end - event.range.start;
  if (in.good()) event.path = trim(line.substr(in.tellg()));
  return event;
}

unwind::CodeRegion MappedModules::region_for(const MappingEvent& event, ProcessId process) {
  const bool is_vdso = event.path == kVdso && event.range.start.value > UINT32_MAX;
  if (!is_vdso && (!event.path.starts_with('/') || event.path.starts_with("//"))) {
    const Module generated{.path = live_.profile.intern("[generated code]"), .kind = ModuleKind::Memory};
    return {event.range, {}, live_.profile.intern(generated).value};
  }

  const std::string build_id = to_hex(event.build_id);
  Entry& entry = by_identity_[{std::string(event.path), build_id, event.inode}];
  if (!entry.binary || (entry.binary->file() != nullptr && entry.binary->file()->changed())) {
    const ObjectFile::Shared vdso = is_vdso ? open_vdso() : nullptr;
    entry = vdso ? enter(vdso, ModuleKind::Memory) : open(event, build_id);
  }
  const auto bias = entry.binary ? entry.binary->bias_of_mapping(event.range.start, event.file_offset) : std::nullopt;
  if (bias) {
    if (process) live_.profile.mappings.add({process, entry.module, event.range.start, bias});
    return {event.range, *bias, entry.module.value, entry.frames, base_name(event.path) == kTimerRuntime};
  }
  // Offsets in the file stand in for addresses. Without a build id, no binary is ever asked to name them.
  const Module unread{.path = live_.profile[entry.module].path};
  return {event.range, bias_between(event.range.start, {event.file_offset}), live_.profile.intern(unread).value};
}

ObjectFile::Shared MappedModules::binary_of(ModuleId module) const {
  const auto found = std::ranges::find(by_identity_, module, [](const auto& entry) { return entry.second.module; });
  return found != by_identity_.end() ? found->second.binary : nullptr;
}

MappedModules::Entry MappedModules::open(const MappingEvent& event, const std::string& build_id) {
  std::string path(event.path);
  const bool is_deleted = path.ends_with(kDeletedSuffix);
  if (is_deleted) path.resize(path.size() - kDeletedSuffix.size());
  const std::string process = fmt::format("/proc/{}/", event.pid);
  const uint64_t copy_limit = path.starts_with("/usr/") ? 0 : std::min(kLargestCopy, kAllCopies - copied_);
  // The process may be in another mount namespace, or gone, and the file may be deleted.
  for (const std::string& way :
       {process + "root" + path, path,
        fmt::format("{}map_files/{:x}-{:x}", process, event.range.start.value, event.range.end().value),
        process + "exe"}) {
    const ObjectFile::Shared file = ObjectFile::open(way, path, copy_limit).value_or(nullptr);
    const bool may_be_another = (is_deleted || way == process + "exe") && build_id.empty();
    if (!file || !is_mapped_file(*file, event, build_id)) continue;
    if (!may_be_another || file->file()->stamp().inode == event.inode) return enter(file, ModuleKind::File);
  }
  return {live_.profile.intern(Module{.path = live_.profile.intern(path)})};
}

MappedModules::Entry MappedModules::enter(const ObjectFile::Shared& binary, ModuleKind kind) {
  Profile& profile = live_.profile;
  const ModuleId module = profile.intern(
      Module{profile.intern(binary->path()), profile.intern(binary->id()), binary->architecture(), kind});
  live_.binaries[module] = binary;
  if (binary->file() != nullptr && binary->file()->is_copy()) copied_ += binary->file()->stamp().size;
  return {module, binary, tables_.emplace_back(std::make_unique<MappedFrameTables>(binary)).get()};
}

}  // namespace tarry
