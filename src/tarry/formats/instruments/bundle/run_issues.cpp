#include <fmt/core.h>
#include <sqlite3.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/formats/instruments/bundle/run_issues.h>

namespace tarry::instruments {
namespace {

/// Two bytes of the header that ask for a write-ahead log, which a database in memory cannot have.
constexpr size_t kJournalModeOffset = 18;
constexpr int kMostQuerySteps = 1'000'000;
constexpr int kLongestIssue = 4096;

std::vector<std::string> query_errors(std::vector<uint8_t> content) {
  if (content.size() > kJournalModeOffset + 1) content[kJournalModeOffset] = content[kJournalModeOffset + 1] = 1;
  sqlite3* opened = nullptr;
  sqlite3_open(":memory:", &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, &sqlite3_close);
  const auto size = static_cast<sqlite3_int64>(content.size());
  sqlite3_deserialize(opened, "main", content.data(), size, size, SQLITE_DESERIALIZE_READONLY);
  // The database is a stranger's, so it gets to run nothing of its own, and not for long.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, 1 << 20);
  sqlite3_progress_handler(opened, kMostQuerySteps, [](void* /*unused*/) { return 1; }, nullptr);

  std::vector<std::string> errors;
  const auto add = [](void* list, int /*count*/, char** values, char** /*names*/) {
    if (values[0] != nullptr)
      static_cast<std::vector<std::string>*>(list)->emplace_back(trim(values[0]).substr(0, kLongestIssue));
    return 0;
  };
  // A recorder that was interrupted may not have made the table yet. That is no error of its own.
  sqlite3_exec(opened, "SELECT ZMESSAGE FROM ZISSUE WHERE ZTYPE = 0 LIMIT 20", add, &errors, nullptr);
  return errors;
}

}  // namespace

std::vector<std::string> read_recorder_errors(BundleFiles& files, uint64_t run) {
  const std::string name = fmt::format("Trace{}.run/RunIssues.storedata", run);
  std::vector<std::string> errors;
  if (files.has(name))
    files.try_part(name, "the recorder's own errors are unknown", [&] { errors = query_errors(files.read(name)); });
  return errors;
}

}  // namespace tarry::instruments
