#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace tarry::testing {

/// A value in tarry's JSON output. Asking for what is not there throws.
class Report {
 public:
  explicit Report(const std::string& text);

  Report operator[](const char* key) const;
  Report operator[](int index) const;
  bool has(const char* key) const;
  std::vector<Report> items() const;
  size_t size() const;
  uint64_t number() const;
  double fraction() const;
  std::string text() const;
  std::string dump() const;

  /// The item of this array whose "name" is `name`, with or without parameters.
  Report named(const std::string& name) const;
  /// `key` of every item of this array.
  std::vector<std::string> texts(const char* key) const;
  std::vector<uint64_t> numbers(const char* key) const;
  /// The array of numbers under `key`.
  std::vector<uint64_t> series(const char* key) const;

  /// A row's weight as a percentage of the report's total.
  double total_share(const std::string& name) const { return share_of(name, "total"); }
  double self_share(const std::string& name) const { return share_of(name, "self"); }
  bool has_row(const std::string& name) const;
  std::vector<std::string> codes() const { return (*this)["diagnostics"].texts("code"); }

 private:
  explicit Report(std::shared_ptr<const nlohmann::json> value) : value_(std::move(value)) {}
  Report part(const nlohmann::json& value) const { return Report({value_, &value}); }
  double share_of(const std::string& name, const char* key) const;

  std::shared_ptr<const nlohmann::json> value_;
};

/// The output of `export --format folded`.
class Folded {
 public:
  explicit Folded(const std::string& text);

  /// The percentage of the weight whose stacks hold all of `parts`, in order.
  double share(const std::vector<std::string>& parts) const;
  /// The percentage of the weight whose stacks start with `root`.
  double share_from(const std::string& root) const;

 private:
  std::map<std::string, double> percentages_;
};

}  // namespace tarry::testing
