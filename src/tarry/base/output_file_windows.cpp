#include <tarry/base/output_file.h>
#include <tarry/base/system_windows.h>
// After windows.h, which it needs.
#include <sddl.h>

#include <array>

namespace tarry {
namespace {

/// In the language of security descriptors.
std::string access_for_this_user() {
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0)
    fail_with_last_error("cannot tell who the user is");
  const Handle owner(token);
  std::array<TOKEN_USER, 16> user{};  // The id follows the first.
  DWORD size = 0;
  char* id = nullptr;
  if (GetTokenInformation(token, TokenUser, user.data(), sizeof user, &size) == 0 ||
      ConvertSidToStringSidA(user[0].User.Sid, &id) == 0)
    fail_with_last_error("cannot tell who the user is");
  std::string access = std::string("D:P(A;;FA;;;") + id + ")";
  LocalFree(id);
  return access;
}

Descriptor create_private(const std::string& path) {
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorA(access_for_this_user().c_str(), SDDL_REVISION_1,
                                                           &security.lpSecurityDescriptor, nullptr) == 0)
    fail_with_last_error("cannot write " + path);
  const std::unique_ptr<void, HLOCAL (*)(HLOCAL)> owner(security.lpSecurityDescriptor, &LocalFree);
  Descriptor file = descriptor_of(
      CreateFileA(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, &security, CREATE_NEW, 0, nullptr));
  if (!file && GetLastError() == ERROR_FILE_EXISTS)
    fail(path + " exists. Choose another name with -o, or replace it with -f.");
  if (!file) fail_with_last_error("cannot write " + path);
  return file;
}

}  // namespace

OutputFile::OutputFile(std::string path, bool replace)
    : path_(std::move(path)),
      provisional_path_(replace ? path_ + "." + std::to_string(monotonic_now()) : path_),
      descriptor_(create_private(provisional_path_)) {}

OutputFile::~OutputFile() {
  descriptor_.close();
  if (!provisional_path_.empty()) DeleteFileA(provisional_path_.c_str());
}

void OutputFile::write(std::string_view data) {
  for (DWORD written = 0; !data.empty(); data.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min<size_t>(data.size(), 1U << 30U));
    if (WriteFile(handle_of(descriptor_), data.data(), size, &written, nullptr) == 0)
      fail_with_last_error("cannot write " + path_);
  }
}

void OutputFile::keep() {
  if (!provisional_path_.empty() && provisional_path_ != path_) {
    descriptor_.close();
    if (MoveFileExA(provisional_path_.c_str(), path_.c_str(), MOVEFILE_REPLACE_EXISTING) == 0)
      fail_with_last_error("cannot replace " + path_);
  }
  provisional_path_.clear();
  // From here on, nobody may delete it while it is open.
  descriptor_.close();
  descriptor_ =
      descriptor_of(CreateFileA(path_.c_str(), FILE_APPEND_DATA, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
  if (!descriptor_) fail_with_last_error("cannot write " + path_);
}

std::optional<std::string> OutputFile::find() const { return path_; }

void OutputFile::copy_to(OutputFile& /*other*/) const { fail("cannot read " + path_); }

}  // namespace tarry
