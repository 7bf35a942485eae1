#include <algorithm>

#include <tarry/analysis/page_cells.h>
#include <tarry/analysis/time_steps.h>
#include <tarry/base/integer_map.h>

namespace tarry {
namespace {

constexpr uint64_t kMostPageSteps = 10'000;
/// Fewer would be no timeline, so the budget of cells gives way first.
constexpr uint64_t kFewestPageSteps = 100;
constexpr size_t kMostPageCells = 1'000'000;

}  // namespace

struct CellGrid::Sums {
  struct Place {
    uint64_t key;
    ThreadId thread;
    uint16_t step;
    uint16_t series;

    bool operator==(const Place&) const = default;
  };
  struct PlaceHash {
    size_t operator()(const Place& place) const {
      return MixHash()(MixHash()(place.key) + pack(place.thread.value, uint32_t{place.series} << 16U | place.step));
    }
  };

  tsl::robin_map<Place, Weight, PlaceHash> weights;
};

CellGrid::CellGrid(Nanoseconds start, Nanoseconds shortest_step)
    : start_(start), step_(shortest_step), sums_(std::make_unique<Sums>()) {}

CellGrid::~CellGrid() = default;

void CellGrid::reach(Nanoseconds time) {
  if (time <= start_ || time - start_ <= length_) return;
  length_ = time - start_;
  while (length_ / step_ >= kMostPageSteps) lengthen_steps(10);
}

void CellGrid::add(size_t series, Sample sample, uint64_t key, const Weight& weight) {
  sample.time = std::max(sample.time, start_);
  reach(sample.last_moment());
  cut_into_steps(sample, weight, start_, step_, [&](uint64_t step, const Weight& part) {
    if (!part.is_zero())
      sums_->weights[{key, sample.thread, static_cast<uint16_t>(step), static_cast<uint16_t>(series)}] += part;
  });
  while (sums_->weights.size() > kMostPageCells && length_ / step_ >= 2 * kFewestPageSteps) lengthen_steps(2);
}

void CellGrid::lengthen_steps(uint32_t factor) {
  auto merged = std::make_unique<Sums>();
  merged->weights.reserve(sums_->weights.size());
  for (auto [place, weight] : sums_->weights) {
    place.step /= factor;
    merged->weights[place] += weight;
  }
  sums_ = std::move(merged);
  step_ *= factor;
}

std::vector<PageCell> CellGrid::cells_of(size_t series) const {
  std::vector<PageCell> cells;
  for (const auto& [place, weight] : sums_->weights) {
    if (place.series == series) cells.push_back({place.thread, place.step, place.key, weight});
  }
  std::ranges::sort(cells, {},
                    [](const PageCell& cell) { return std::pair(pack(cell.thread.value, cell.step), cell.key); });
  return cells;
}

}  // namespace tarry
