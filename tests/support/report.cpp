#include <algorithm>

#include <nlohmann/json.hpp>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tests/support/report.h>

namespace tarry::testing {
namespace {

bool is_named(const Report& row, const std::string& name) {
  const std::string text = row["name"].text();
  return text == name || text.starts_with(name + "(");
}

}  // namespace

Report::Report(const std::string& text) : value_(std::make_shared<nlohmann::json>(nlohmann::json::parse(text))) {}

Report Report::operator[](const char* key) const { return part(value_->at(key)); }
Report Report::operator[](int index) const { return part(value_->at(index)); }
bool Report::has(const char* key) const { return value_->contains(key); }
size_t Report::size() const { return value_->size(); }
uint64_t Report::number() const { return value_->get<uint64_t>(); }
std::string Report::text() const { return value_->get<std::string>(); }
std::string Report::dump() const { return value_->dump(); }

std::vector<Report> Report::items() const {
  std::vector<Report> items;
  for (const nlohmann::json& item : *value_) items.push_back(part(item));
  return items;
}

Report Report::named(const std::string& name) const {
  for (const Report& item : items()) {
    if (is_named(item, name)) return item;
  }
  fail("nothing is named " + name + " in " + dump().substr(0, 2000));
}

std::vector<std::string> Report::texts(const char* key) const {
  std::vector<std::string> texts;
  for (const Report& item : items()) texts.push_back(item[key].text());
  return texts;
}

double Report::fraction() const { return value_->get<double>(); }
std::vector<uint64_t> Report::series(const char* key) const { return value_->at(key).get<std::vector<uint64_t>>(); }

std::vector<uint64_t> Report::numbers(const char* key) const {
  std::vector<uint64_t> numbers;
  for (const Report& item : items()) numbers.push_back(item[key].number());
  return numbers;
}

bool Report::has_row(const std::string& name) const {
  return std::ranges::any_of((*this)["rows"].items(), [&](const Report& row) { return is_named(row, name); });
}

double Report::share_of(const std::string& name, const char* key) const {
  return 100 * share((*this)["rows"].named(name)[key].number(), (*this)["total"].number());
}

Folded::Folded(const std::string& text) {
  double total = 0;
  for (const std::string_view line : split(trim(text), '\n')) {
    const size_t space = line.rfind(' ');
    const double weight = std::stod(std::string(line.substr(space)));
    percentages_[std::string(line.substr(0, space))] += weight;
    total += weight;
  }
  for (auto& [stack, weight] : percentages_) weight *= 100 / total;
}

double Folded::share(const std::vector<std::string>& parts) const {
  double sum = 0;
  for (const auto& [stack, percentage] : percentages_) {
    size_t at = 0;
    for (const std::string& part : parts) {
      at = stack.find(part, at);
      if (at != std::string::npos) at += part.size();
    }
    if (at != std::string::npos) sum += percentage;
  }
  return sum;
}

double Folded::share_from(const std::string& root) const {
  double sum = 0;
  for (const auto& [stack, percentage] : percentages_) sum += stack.starts_with(root) ? percentage : 0;
  return sum;
}

}  // namespace tarry::testing
