#include <algorithm>

#include <tarry/record/link/program_reader.h>
#include <tarry/record/preload_check.h>

namespace tarry {

std::vector<ProgramReader::News> ProgramReader::read() {
  std::vector<News> all;
  programs_.read([&](const wire::ProgramNotice& notice) { all.push_back(take_in(notice)); });
  return all;
}

ProgramReader::News ProgramReader::take_in(const wire::ProgramNotice& notice) {
  News news{notice.pid > 0 ? rows_.row_for(notice.pid, notice.parent) : ProcessId(), notice.pid, notice.parent};
  std::vector<std::string_view> words =
      split({notice.text.data(), std::min<size_t>(notice.size, notice.text.size())}, '\0');
  words.pop_back();  // What follows the last NUL is empty, or was cut.
  words.resize(std::max<size_t>(words.size(), 2));
  news.path = words[1];
  news.obstacle = describe_obstacle(notice.obstacle);
  if (!news.process) return news;
  const std::string_view name = up_to_nul({notice.name.data(), notice.name.size()});
  rows_.rename(news.process, name.empty() ? process_name_for(news.path) : name);
  rows_.set_command(news.process, std::span(words).subspan(2), std::string(words[0]));
  return news;
}

}  // namespace tarry
