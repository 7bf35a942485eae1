#include <fmt/core.h>

#include <cli/report_command.h>
#include <tarry/base/text.h>
#include <tarry/render/text_slides.h>

namespace tarry::cli {
namespace {

class SlideCommand final : public ReportCommand {
  bool needs_samples() const override { return !has_images_; }

  void report(OpenProfile& opened, Console& console) override {
    const Slides slides = opened.slides(top_);
    has_images_ = !slides.images.empty();
    answer(opened, console,
           {[&](const JsonContext& context) { return slides_json(context, slides); },
            [&](const Terminal& terminal) { return render_slides(opened.profile(), slides, top_, terminal); },
            [&](const NextStep& next) {
              if (slides.candidates.empty()) return next.run("hotspots");
              const SlideCandidate& best = slides.candidates.front();
              const Profile& profile = opened.profile();
              return next.run(
                  "hotspots",
                  fmt::format("--slide {}", shell_quote(fmt::format("{}={:#x}", profile[profile[best.module].build_id],
                                                                    best.slide.value))));
            }});
  }

  bool has_images_ = false;
};

}  // namespace

const CommandEntry kSlideCommand{"slide", "Show where each image was loaded", make_command<SlideCommand>};

}  // namespace tarry::cli
