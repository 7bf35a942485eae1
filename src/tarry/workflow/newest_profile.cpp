#include <algorithm>

#include <tarry/base/path.h>
#include <tarry/formats/formats.h>
#include <tarry/formats/tarry/reader.h>
#include <tarry/workflow/newest_profile.h>

namespace tarry {
namespace {

/// `folder`, and in a Cargo package also where `cargo tarry` records.
std::vector<std::filesystem::path> folders_to_search(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<fs::path> folders{to_path(folder)};
  const char* chosen = std::getenv("CARGO_TARGET_DIR");
  std::error_code error;
  fs::path way = to_path(folder);
  for (fs::path place = fs::canonical(way, error); place.has_relative_path();
       place = place.parent_path(), way /= "..") {
    const fs::path recorded = (chosen != nullptr ? to_path(chosen) : way / "target") / "tarry";
    if (fs::exists(place / "Cargo.toml", error) && fs::is_directory(recorded, error)) folders.push_back(recorded);
  }
  return folders;
}

}  // namespace

Result<std::string> newest_profile(const std::string& folder) {
  namespace fs = std::filesystem;
  return guarded([&] {
    std::vector<std::pair<fs::file_time_type, std::string>> candidates;
    for (const fs::path& searched : folders_to_search(folder)) {
      for (const fs::directory_entry& entry : fs::directory_iterator(searched)) {
        if (std::error_code error; entry.is_regular_file(error) || entry.path().extension() == ".trace")
          candidates.emplace_back(entry.last_write_time(error), entry.path().lexically_normal().string());
      }
    }
    std::ranges::sort(candidates, std::greater());
    // What may be an export is newer than the profile that it came from, and holds less.
    std::string exported;
    for (const auto& candidate : candidates) {
      const Format* format = guarded([&] { return recognise(Input(candidate.second)); }).value_or(nullptr);
      if (format == nullptr || format->read == nullptr) continue;
      if (format == &kTarryFormat || !format->can_write()) return candidate.second;
      if (exported.empty()) exported = candidate.second;
    }
    if (!exported.empty()) return exported;
    fail("there is no profile in this folder. Name one, or make one with: tarry record -- PROGRAM");
  });
}

}  // namespace tarry
