#pragma once

#include <tarry/formats/format.h>

namespace tarry::instruments {

/// The run that the user asks for, or else the last that has data. It enters both into the profile's outline, and says
/// which it took if there was a choice. Throws if there is no such run.
uint64_t choose_run(std::vector<Outline::RunEntry> runs, const ReadOptions& options, Profile& profile);

void add_setting(Outline::TableEntry& table, std::string_view name, std::string_view value);

/// Zero for what is not a sensible time.
Nanoseconds from_seconds(double seconds);

}  // namespace tarry::instruments
