#include <tarry/base/text.h>
#include <tarry/render/text_table.h>
#include <tarry/render/text_thread_states.h>

namespace tarry {

std::string render_thread_states(std::span<const ThreadStates> threads, size_t omitted, const Terminal& terminal) {
  constexpr double kSmallestReason = 0.005;
  TextTable table({{"thread", TextTable::Text},
                   {"tid", TextTable::Number},
                   {"time", TextTable::Number},
                   {"running", TextTable::Number},
                   {"no CPU", TextTable::Number},
                   {"blocked", TextTable::Number},
                   {"on", TextTable::Fixed},
                   {"in", TextTable::Name}});
  for (const ThreadStates& row : threads) {
    // The largest reason shares the thread's line, and the others follow beneath it.
    const bool is_blocked = share(row.blocked, row.total()) >= kSmallestReason / 10;
    const ThreadStates::Reason first = is_blocked ? row.main_reason() : ThreadStates::Reason();
    table.add({{std::string(row.name), Style::Bold},
               {row.tids.size() == 1 ? std::to_string(row.tids.front()) : format_count(row.tids.size(), "thread")},
               {format_duration(row.total() / row.tids.size())},
               {format_share(row.running, row.total()), heat_style(row.running, row.total())},
               {format_share(row.runnable, row.total())},
               {format_share(first.total, row.total())},
               {std::string(first.on)},
               {std::string(first.in)}});
    const auto add_line = [&](const ThreadStates::Reason& reason) {
      table.add({{},
                 {},
                 {},
                 {},
                 {},
                 {format_share(reason.total, row.total())},
                 {std::string(reason.on)},
                 {std::string(reason.in)}});
    };
    Nanoseconds rest = 0;
    size_t minor = 0;
    for (const ThreadStates::Reason& reason : row.reasons | std::views::drop(1)) {
      if (share(reason.total, row.total()) >= kSmallestReason) {
        add_line(reason);
      } else {
        rest += reason.total;
        ++minor;
      }
    }
    if (share(rest, row.total()) >= kSmallestReason) add_line({"", format_count(minor, "smaller reason"), rest});
  }
  return table.render(terminal) + render_omitted(omitted, terminal);
}

}  // namespace tarry
