#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <tests/support/scratch_test.h>

namespace tarry::testing {

/// Who records. The sampler follows from that.
enum class User : uint8_t { Root, Ordinary, WithoutPerf };

/// A test that runs once for each kind of user.
class EachUserTest : public RecordingTest, public ::testing::WithParamInterface<User> {
 public:
  static auto all() { return ::testing::Values(User::Root, User::Ordinary, User::WithoutPerf); }
  static std::string name_of(const ::testing::TestParamInfo<User>& each) {
    return std::array{"Root", "Ordinary", "WithoutPerf"}[static_cast<size_t>(each.param)];
  }

 protected:
  static constexpr std::array kTemplates{"-t time ", "-t wall "};

  void SetUp() override {
    if (GetParam() == User::Root && geteuid() != 0) GTEST_SKIP() << "the tests are not run by root";
    if (GetParam() != User::Root) user_ = as_ordinary_user();
  }

  /// In `command`, `tarry` is one that the user can run.
  Finished run_as_user(const std::string& command) const {
    write("as_user.sh", (GetParam() == User::Root ? "" : "PATH=$PWD:$PATH\n") + command);
    const std::string whole = "rm -f p.tarry; " + user_ + "bash as_user.sh";
    return GetParam() == User::WithoutPerf ? run_denying({SYS_perf_event_open}, whole) : run(whole);
  }

  /// Records into p.tarry, and returns what the program printed.
  std::string record_as_user(const std::string& arguments) const {
    const Finished finished = run_as_user("tarry record -o p.tarry " + arguments);
    EXPECT_EQ(finished.status, 0) << arguments << "\n" << finished.errors;
    return finished.output;
  }

  bool uses_timer() const {
    return GetParam() == User::WithoutPerf || (GetParam() == User::Ordinary && perf_restriction() > 2);
  }

 private:
  std::string user_;
};

}  // namespace tarry::testing
