// Files as people really save them.

#include <tests/support/made_profile.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class Inputs : public ScratchTest {
 protected:
  Inputs() { write("p.tarry", MadeProfile().add("main;work", 200).encode()); }

  std::string complaint(const std::string& file) const {
    const Finished finished = run("tarry hotspots " + file);
    EXPECT_EQ(finished.status, 1) << file;
    return finished.errors;
  }
};

TEST_F(Inputs, AreRecognisedByContentWhateverTheirWrapping) {
  succeed(
      "cp p.tarry renamed.txt && gzip -k p.tarry && zstd -q p.tarry && zip -q p.zip p.tarry && "
      "mkdir __MACOSX && touch __MACOSX/._p.tarry && zip -qr p.zip __MACOSX");
  for (const std::string file : {"renamed.txt", "p.tarry.gz", "p.tarry.zst", "p.zip", "<(cat p.tarry)"}) {
    EXPECT_EQ(report("hotspots " + file).dump(), report("hotspots p.tarry").dump()) << file;
  }
}

TEST_F(Inputs, ThatCannotBeReadGetTheCause) {
  succeed(
      ": > empty && sed 's/\\r$//' p.tarry > converted && gzip -c p.tarry | head -c 12 > cut.gz && "
      "zip -q - p.tarry | head -c 90 > cut.zip && mkdir folder && zip -qP secret locked.zip p.tarry");
  std::string later = read("p.tarry");
  later[10] = 99;
  write("later", later);
  EXPECT_THAT(complaint("missing.tarry"), HasSubstr("No such file"));
  EXPECT_THAT(complaint("empty"), HasSubstr("is empty"));
  EXPECT_THAT(complaint("converted"), HasSubstr("line ends were converted"));
  EXPECT_THAT(complaint("cut.gz"), HasSubstr("cut short"));
  EXPECT_THAT(complaint("cut.zip"), HasSubstr("cut short"));
  EXPECT_THAT(complaint("locked.zip"), HasSubstr("password"));
  EXPECT_THAT(complaint("later"), HasSubstr("version 99"));
  EXPECT_THAT(complaint("folder"), HasSubstr("holds no profile"));
  EXPECT_THAT(complaint("split.cpp"), HasSubstr("is not a profile"));
  EXPECT_THAT(complaint("/bin/true"), HasSubstr("tarry record -- /bin/true"));
  EXPECT_THAT(report("hotspots empty", 1).codes(), ElementsAre("failure"));
}

TEST_F(Inputs, TheDefaultIsTheNewestProfileHere) {
  write("newer", MadeProfile().add("main;other", 200).encode());
  succeed("touch -d '1 hour ago' p.tarry && touch -d '1 minute ago' newer && mkfifo pipe");
  EXPECT_EQ(report("hotspots").self_share("other"), 100);
  EXPECT_THAT(run("mkdir none && cd none && tarry hotspots").errors, HasSubstr("no profile in this folder"));
}

TEST_F(Inputs, AReportThatCannotBeWrittenFails) {
  const Finished finished = run("tarry hotspots > /dev/full");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, HasSubstr("cannot write the report"));
}

}  // namespace
}  // namespace tarry::testing
