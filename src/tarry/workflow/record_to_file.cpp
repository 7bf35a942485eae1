#include <algorithm>
#include <condition_variable>
#include <future>
#include <thread>

#include <fmt/chrono.h>

#include <tarry/base/path.h>
#include <tarry/base/text.h>
#include <tarry/formats/tarry/framing.h>
#include <tarry/formats/tarry/writer.h>
#include <tarry/record/record.h>
#include <tarry/workflow/live_namer.h>
#include <tarry/workflow/output.h>
#include <tarry/workflow/record_to_file.h>

namespace tarry {
namespace {

using namespace std::chrono_literals;

/// The first save comes early, so that debug information loads while the program runs.
constexpr auto kFirstSave = 20ms;
// Together these stay under the one second that a killed recorder may lose.
constexpr auto kSaveInterval = 400ms;
constexpr auto kLongestWaitForNames = 300ms;

/// Appends to a `.tarry` file as a recording goes. Samples wait briefly for their names, but never for a large binary.
class FileStore final : public LiveStore {
 public:
  FileStore(LiveProfile& live, const std::string& path, IfTaken if_taken)
      : live_(live),
        namer_(live),
        file_(if_taken == IfTaken::AddNumber ? create_at_unused_path(path)
                                             : create_output(path, if_taken == IfTaken::Replace)),
        path_(file_->path()),
        place_(std::filesystem::absolute(to_path(path_)).string()) {
    file_->write(file_header());
    write();
  }

  void start() override {
    file_->keep();
    saver_ = std::jthread([this](const std::stop_token& stop) { fail_softly([&] { save_until(stop); }); });
  }

  std::string failure() const override {
    const std::scoped_lock lock(failure_mutex_);
    return failure_;
  }

  void finish() override {
    saver_ = {};
    if (failure().empty()) fail_softly([&] { save_rest(); });
    // The program may have cleaned its folder, or another recording may have taken the name.
    path_.clear();
    fail_softly([&] {
      const std::optional<std::string> found = file_->find();
      path_ = found ? *found : rescue(*file_, place_);
    });
  }

  std::string path() const override { return path_; }

 private:
  void save_rest() {
    save(LiveNamer::Pass::Last);
    if (naming_.valid()) naming_.get();
    namer_.catch_up(LiveNamer::Pass::Last);
    write();
    file_->write(frame_chunk(TarryEncoder::encode_ending(live_.profile.status)));
  }

  template <class Body>
  void fail_softly(const Body& body) {
    const Result<void> result = guarded(body);
    const std::scoped_lock lock(failure_mutex_);
    if (!result) failure_ = result.error().message;
  }

  void save_until(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    for (auto pause = kFirstSave; true; pause = std::min(2 * pause, kSaveInterval)) {
      if (sleeper.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) return;
      save(LiveNamer::Pass::Interim);
    }
  }

  void save(LiveNamer::Pass pass) {
    SampleBatch samples;
    std::vector<Level> levels;
    std::vector<CallBlock> calls;
    {
      const std::scoped_lock lock(live_.mutex);
      std::swap(samples, live_.samples);
      std::swap(levels, live_.levels);
      std::swap(calls, live_.calls);
      namer_.count(samples);
    }
    if (!naming_.valid()) naming_ = std::async(std::launch::async, [this, pass] { namer_.catch_up(pass); });
    if (naming_.wait_for(kLongestWaitForNames) == std::future_status::ready) naming_.get();
    write(samples, levels, calls);
  }

  void write(const SampleBatch& samples = {}, std::span<const Level> levels = {},
             std::span<const CallBlock> calls = {}) {
    std::unique_lock lock(live_.mutex);
    const std::vector<std::string> payloads = encoder_.encode(live_.profile, samples, levels, calls);
    lock.unlock();
    for (const std::string& payload : payloads) file_->write(frame_chunk(payload));
  }

  LiveProfile& live_;
  LiveNamer namer_;
  TarryEncoder encoder_;
  std::unique_ptr<OutputFile> file_;
  std::string path_;
  std::string place_;
  mutable std::mutex failure_mutex_;
  std::string failure_;
  std::future<void> naming_;
  std::jthread saver_;
};

}  // namespace

Result<RecordOutcome> record_to_file(const RecordOptions& options, const std::string& path, IfTaken if_taken,
                                     RecordObserver& observer) {
  return record(
      options, [&](LiveProfile& live) { return std::make_unique<FileStore>(live, path, if_taken); }, observer);
}

std::string default_profile_path(const std::string& folder, std::string_view program, std::string_view template_name,
                                 std::string_view extension) {
  constexpr size_t kLongestPart = 100;
  std::string stem = fmt::format("{}_{}", to_path(program).filename().string().substr(0, kLongestPart),
                                 base_name(template_name).substr(0, kLongestPart));
  for (char& c : stem) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && !contains("+-.", {&c, 1})) c = '_';
  }
  if (stem.starts_with('-') || stem.starts_with('.')) stem.front() = '_';
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(to_path(folder), error);
  stem = fmt::format("{}_{:%Y-%m-%d_%H%M%S}", stem, fmt::localtime(std::time(nullptr)));
  return (to_path(folder) / stem).string() + std::string(extension);
}

}  // namespace tarry
