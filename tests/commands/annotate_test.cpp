// annotate, on made-up samples in real binaries for both processors.

#include <tarry/base/text.h>
#include <tarry/binary/binary_names.h>
#include <tarry/binary/disassemble.h>
#include <tests/support/made_profile.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

struct Target {
  const char* triple;
  const char* multiply;
  const char* call;
};

class Annotate : public ScratchTest, public ::testing::WithParamInterface<Target> {
 protected:
  /// 150 samples on hot's multiplication, and 50 in its call of helper.
  Annotate() {
    succeed(std::string("mkdir src run && mv freestanding.cpp src && clang++-19 -O1 -g -nostdlib -static -fuse-ld=lld "
                        "-Wl,-e,hot,--build-id src/freestanding.cpp -o app --target=") +
            GetParam().triple);
    const ObjectFile::Shared binary = or_fail(ObjectFile::open(path("app")));
    const FunctionCode hot =
        BinaryNames(binary, binary).code_at(binary->layout().entry.value_or(FileAddress())).value_or(FunctionCode());
    Profile& profile = made_.profile;
    const ModuleId module =
        profile.intern(Module{profile.intern(path("app")), profile.intern(binary->id()), hot.architecture});
    for (const Instruction& instruction : disassemble(hot.architecture, hot.start, hot.bytes)) {
      const auto stack_at = [&](StackId caller, FileAddress address) {
        return profile.intern(Stack{caller, profile.location_at(module, address)});
      };
      if (instruction.text.starts_with(GetParam().multiply)) {
        made_.add(stack_at(made_.stack_of("main"), instruction.range.start), 150);
      } else if (instruction.text.starts_with(GetParam().call)) {
        const StackId call = stack_at(made_.stack_of("main"), {instruction.range.end().value - 1});
        made_.add(stack_at(call, instruction.target.value_or(FileAddress())), 50);
      }
    }
    write("p.tarry", made_.encode());
  }

  static Report starting_with(const Report& instructions, const std::string& mnemonic) {
    for (const Report& instruction : instructions.items()) {
      if (instruction["text"].text().starts_with(mnemonic)) return instruction;
    }
    fail("no " + mnemonic + " in " + instructions.dump());
  }

  MadeProfile made_;
};

TEST_P(Annotate, PutsWeightOnInstructionsWithTheirLinesInlinesAndTargets) {
  const Report hot = report("annotate --function hot");
  EXPECT_EQ(hot["total"].number(), 150 * kMillisecond);
  EXPECT_EQ(hot["total_with_callees"].number(), 200 * kMillisecond);

  const Report multiply = starting_with(hot["instructions"], GetParam().multiply);
  EXPECT_EQ(multiply["samples"].number(), 150);
  EXPECT_THAT(multiply["function"].text(), HasSubstr("sum_of_squares"));
  EXPECT_EQ(multiply["line"].number(), 8);
  EXPECT_THAT(multiply["inlined_into"].texts("function"), ElementsAre("hot"));
  for (const Report& instruction : hot["instructions"].items()) {
    if (instruction["address"].number() == multiply["fed_by"].number()) {
      EXPECT_EQ(instruction["line"].number(), 7);
    }
  }
  const Report call = starting_with(hot["instructions"], GetParam().call);
  EXPECT_EQ(call["target_name"].text(), "helper");
  EXPECT_EQ(call["total_samples"].number(), 50);
  EXPECT_THAT(hot["lines"].numbers("total_samples"), ElementsAre(150, 200));
}

TEST_P(Annotate, ShowsOnlyTheInstructionsOfAnInlinedFunction) {
  EXPECT_THAT(report("annotate --function sum_of_squares")["instructions"].texts("function"),
              Each(HasSubstr("sum_of_squares")));
  EXPECT_THAT(report("annotate --function hot --no-inlines")["instructions"].texts("function"), Each("hot"));
}

TEST_P(Annotate, HasThreeModes) {
  const std::string instructions = succeed("tarry annotate --function hot");
  EXPECT_THAT(instructions, ::testing::ContainsRegex(std::string("75.0% +█+.* ") + GetParam().multiply));
  EXPECT_THAT(instructions, HasSubstr("sum_of_squares freestanding.cpp:8 ← hot freestanding.cpp:"));
  EXPECT_THAT(instructions, HasSubstr("<helper>"));
  EXPECT_THAT(instructions, HasSubstr("↑"));
  EXPECT_THAT(instructions, HasSubstr("uses the load at"));

  const std::string interleaved = succeed("tarry annotate --function hot --mode interleaved");
  EXPECT_THAT(interleaved, HasSubstr("freestanding.cpp:8  sum += value * value;"));
  EXPECT_THAT(interleaved, HasSubstr("sum_of_squares is inlined into hot at freestanding.cpp:"));

  const std::string source = "tarry annotate --function hot --mode source --context ";
  EXPECT_THAT(succeed(source + "0"), ::testing::ContainsRegex("75.0% +█+.* 8 +sum \\+= value"));
  EXPECT_THAT(succeed(source + "0"), Not(HasSubstr("LOAD")));
  EXPECT_THAT(succeed(source + "1"), HasSubstr("LOAD"));
  EXPECT_THAT(succeed("tarry annotate --function hot --context 0"), Not(HasSubstr("ret")));
  EXPECT_THAT(succeed("tarry annotate --function hot --context 0 --show-zero"), HasSubstr("ret"));
}

TEST_P(Annotate, FindsMovedSourceAndFlagsChangedSource) {
  const std::string source = "cd run && tarry annotate ../p.tarry --function hot --mode source 2>&1 ";
  EXPECT_THAT(succeed(source), HasSubstr("value * value")) << "the matching binary points to it";
  succeed("mv src elsewhere && sed -i 's/$/\\r/' elsewhere/freestanding.cpp");
  EXPECT_THAT(succeed(source), HasSubstr("no-source"));
  EXPECT_THAT(succeed(source + "--source-root ../elsewhere"), HasSubstr("value * value;\n"));

  made_.profile.run.started = unix_now() - 60 * kSecond;
  write("p.tarry", made_.encode());
  EXPECT_THAT(succeed(source + "--source-root ../elsewhere"), HasSubstr("source-changed"));
}

TEST_P(Annotate, DoesNotReadAPrivateFileThatAProfileNames) {
  write("secret", "password\n");
  write("run/.ssh/key", "password\n");
  succeed("ln -s ../secret run/link");
  Profile& profile = made_.profile;
  const LocationId location = profile[made_.samples.samples().front().stack].location;
  for (const std::string& file : {path("secret"), path("run/link"), path("run/.ssh/key"), std::string("../secret")}) {
    const Function function{profile.intern("planted"), profile[location].module};
    profile.name_location(location, profile.intern(Frame{profile.intern(function), profile.intern(file), 1}));
    write("p.tarry", made_.encode());
    const std::string text =
        succeed("cd run && tarry annotate ../p.tarry --function planted --mode source --source-root . 2>&1");
    EXPECT_THAT(text, Not(HasSubstr("password"))) << file;
    EXPECT_THAT(text, HasSubstr("no-source"));
  }
}

INSTANTIATE_TEST_SUITE_P(, Annotate,
                         ::testing::Values(Target{"x86_64-linux-gnu", "imul", "call"},
                                           Target{"aarch64-linux-gnu", "madd", "bl "}),
                         [](const auto& each) { return std::string(split(each.param.triple, '-').front()); });

}  // namespace
}  // namespace tarry::testing
