#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <tarry/binary/name_source.h>
#include <tarry/binary/object_file.h>
#include <tarry/model/profile.h>

namespace tarry {

/// Where the user says that binaries and debug files are.
struct SymbolSearch {
  std::vector<std::string> files;
  std::vector<std::string> folders;
};

/// Finds the files of a module. A file is used only if its build id, or else its checksum, matches.
class BinaryFinder {
 public:
  /// Throws if a file or folder that the user named cannot be read.
  explicit BinaryFinder(const SymbolSearch& search = {});

  /// Null if there is none. A file that is in the right place but from another build is reported to `profile`.
  std::unique_ptr<NameSource> names_of(Profile& profile, ModuleId module) const;
  std::unique_ptr<NameSource> names_of(const ObjectFile::Shared& binary) const;

  /// Null if there is no separate one.
  ObjectFile::Shared find_debug_file(const ObjectFile& binary) const;

  const std::vector<ObjectFile::Shared>& named_files() const { return files_; }
  /// Whether the user named any file or folder.
  bool has_hints() const { return !files_.empty() || !folders_.empty(); }
  /// Reports each file that the user named and that belongs to none of the `recorded` modules.
  void report_strangers(Profile& profile, const std::set<ModuleId>& recorded) const;

 private:
  std::vector<std::string> paths_by_build_id(const std::string& id) const;

  std::vector<ObjectFile::Shared> files_;
  std::vector<std::string> folders_;
  /// Those in `folders_`.
  std::vector<ObjectFile::Shared> dsyms_;
};

}  // namespace tarry
