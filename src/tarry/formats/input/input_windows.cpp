// MinGW has no packages of the libraries that unpack files.

#include <tarry/base/path.h>
#include <tarry/formats/input/input.h>

namespace tarry {

Input::Input(std::string path, ProgressListener on_progress, const std::string& location)
    : path_(std::move(path)),
      location_(location.empty() ? path_ : location),
      meter_(path_, std::move(on_progress)),
      stream_(std::make_unique<PeekableSource>(meter_.watch(open_file_source(location_)))) {}

bool Input::can_be_read_again() const { return std::filesystem::is_regular_file(to_path(location_)); }

}  // namespace tarry
