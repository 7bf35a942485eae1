#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/binary/binary_names.h>
#include <tarry/symbolize/find_binary.h>

namespace tarry {
namespace {

constexpr const char* kSystemDebugFolder = "/usr/lib/debug";

Diagnostic mismatch(const ObjectFile& found, std::string_view wanted) {
  return {"binary-mismatch", Severity::Warning,
          fmt::format("{} is not the build that was recorded (its id is {}; {}), so it is not used. Name the right "
                      "file with --binary, or record again.",
                      found.path(), found.id(), wanted)};
}

}  // namespace

BinaryFinder::BinaryFinder(const SymbolSearch& search) : folders_(search.folders) {
  for (const std::string& path : search.files) files_.push_back(or_fail(ObjectFile::open(path)));
  for (const std::string& folder : folders_) {
    if (std::error_code error; !std::filesystem::is_directory(folder, error)) fail(folder + " is not a folder");
  }
}

std::unique_ptr<NameSource> BinaryFinder::names_of(Profile& profile, ModuleId module) const {
  const std::string id(profile[profile[module].build_id]);
  if (id.empty() || profile[module].kind != ModuleKind::File) return nullptr;

  std::vector<std::string> paths{std::string(profile[profile[module].path])};
  for (const std::string& folder : folders_) paths.push_back(fmt::format("{}/{}", folder, profile.module_name(module)));
  std::ranges::move(paths_by_build_id(id), std::back_inserter(paths));

  std::vector<ObjectFile::Shared> matches;
  std::ranges::copy_if(files_, std::back_inserter(matches), [&](const auto& file) { return file->id() == id; });
  ObjectFile::Shared other_build;
  for (const std::string& path : paths) {
    const ObjectFile::Shared file = ObjectFile::open(path).value_or(nullptr);
    if (file && file->id() == id) matches.push_back(file);
    if (file && file->id() != id && !other_build) other_build = file;
  }
  if (matches.empty()) {
    if (other_build) profile.report(mismatch(*other_build, "the profile has " + id));
    return nullptr;
  }
  const auto with_code = std::ranges::find_if(matches, &ObjectFile::has_code);
  const auto with_dwarf = std::ranges::find_if(matches, &ObjectFile::has_debug_information);
  const ObjectFile::Shared& binary = with_code != matches.end() ? *with_code : matches.front();
  return with_dwarf != matches.end() ? std::make_unique<BinaryNames>(binary, *with_dwarf) : names_of(binary);
}

std::unique_ptr<NameSource> BinaryFinder::names_of(const ObjectFile::Shared& binary) const {
  if (binary->overwritten()) return nullptr;
  return std::make_unique<BinaryNames>(binary, binary->has_debug_information() ? binary : find_debug_file(*binary));
}

ObjectFile::Shared BinaryFinder::find_debug_file(const ObjectFile& binary) const {
  const std::optional<DebugLink> link = binary.debug_link();
  const auto belongs = [&](const ObjectFile::Shared& file) {
    if (!file || !file->has_debug_information()) return false;
    return binary.layout().has_build_id ? file->id() == binary.id() : link && file->crc() == link->crc;
  };
  if (const auto named = std::ranges::find_if(files_, belongs); named != files_.end()) return *named;

  std::vector<std::string> paths = paths_by_build_id(binary.id());
  const std::string name(link ? base_name(link->name) : std::string(base_name(binary.path())) + ".debug");
  const std::string home = std::filesystem::path(binary.path()).parent_path().string();
  std::vector<std::string> folders{home, home + "/.debug", kSystemDebugFolder + home};
  folders.insert(folders.end(), folders_.begin(), folders_.end());
  for (const std::string& folder : folders) paths.push_back((std::filesystem::path(folder) / name).string());

  for (const std::string& path : paths) {
    if (ObjectFile::Shared file = ObjectFile::open(path).value_or(nullptr); belongs(file)) return file;
  }
  return nullptr;
}

std::vector<std::string> BinaryFinder::paths_by_build_id(const std::string& id) const {
  if (id.size() < 3 || id.find_first_not_of("0123456789abcdef") != std::string::npos) return {};
  std::vector<std::string> paths = folders_;
  paths.emplace_back(kSystemDebugFolder);
  for (std::string& path : paths) path += fmt::format("/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2));
  return paths;
}

void BinaryFinder::report_strangers(Profile& profile) const {
  for (const ObjectFile::Shared& file : files_) {
    // Without a build id, a debug file is matched through its binary's checksum of it.
    bool belongs = !file->layout().has_build_id && !file->has_code();
    std::string wanted = "no module of the profile has that";
    for (const ModuleId module : profile.modules().ids()) {
      const std::string_view id = profile[profile[module].build_id];
      belongs |= id == file->id();
      if (profile.module_name(module) == base_name(file->path())) wanted = fmt::format("the profile has {}", id);
    }
    if (!belongs) profile.report(mismatch(*file, wanted));
  }
}

}  // namespace tarry
