#include <filesystem>

#include <tarry/formats/formats.h>
#include <tarry/workflow/output.h>

namespace tarry {

std::unique_ptr<OutputFile> create_output(const std::string& path, bool force) {
  std::error_code error;
  if (force && std::filesystem::is_regular_file(path, error) && !std::filesystem::is_empty(path, error) &&
      recognise(Input(path)) == nullptr) {
    fail(path + " is not a profile or report, so -f does not replace it. Remove it, or choose another name.");
  }
  return std::make_unique<OutputFile>(path, force);
}

}  // namespace tarry
