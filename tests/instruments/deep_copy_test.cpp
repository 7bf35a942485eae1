#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

class DeepCopies : public ScratchTest {
 protected:
  std::string stacks(const std::string& text) const {
    write("copy.txt", text);
    return succeed("tarry export copy.txt --format folded");
  }
};

TEST_F(DeepCopies, OfTimeReadTheSameInEachVersionAndLocale) {
  const std::string expected = "main 500000000\nmain;work() 1500000000\n";
  EXPECT_EQ(stacks("Running Time\tSelf (ms)\t\tSymbol Name\n2000.0ms  100.0%\t500\t \tmain\n1500.0ms   75.0%\t1500\t "
                   "\t work()\n"),
            expected);
  EXPECT_EQ(stacks("Weight\tSelf Weight\t\tSymbol Name\n2.00 s  100.0%\t500.00 ms\t \tmain\n1.50 s  75.0%\t1,500.00 "
                   "ms\t \t work()"),
            expected);
  EXPECT_EQ(stacks("\xEF\xBB\xBFWeight\tSelf Weight\tSymbol Names\r\n2,00 s  100,0%\t500,00 ms\t   main\r\n"
                   "1,50 s  \u20070,0%\t1\u202F500,00\u00A0ms\t    work()\r\n\r\n"),
            expected);
}

TEST_F(DeepCopies, MayStandAmongNotes) {
  EXPECT_EQ(stacks("From Monday:\rWeight\tSelf Weight\tSymbol Names\r2.00 s\t2.00 s\tmain\r\rThat is all.\r"),
            "main 2000000000\n");
}

TEST_F(DeepCopies, KeepTheWeightOfRowsThatWereNotCopied) {
  EXPECT_EQ(stacks("Weight\tSelf Weight\t\tSymbol Name\n3.00 Gc  100.0%\t-\t \tmain\n1.00 Gc  33.3%\t1.00 Gc\t \t a\n"),
            "main;[not in the copy] 2000000000\nmain;a 1000000000\n");
}

TEST_F(DeepCopies, OfAllocationsAreHeaps) {
  stacks(
      "Bytes Used\tCount\t\tSymbol Name\n 3.00 MB  100.0%\t30\t \tmain\n 2.00 MB  66.6%\t10\t \t keep\n 2.00 MB  "
      "66.6%\t10\t \t  malloc\n");
  const Report heap = report("heap copy.txt");
  EXPECT_THAT(heap["rows"].texts("name"), ElementsAre("keep", "main"));
  EXPECT_THAT(heap["rows"].numbers("allocations"), ElementsAre(10, 20));
  EXPECT_EQ(heap["leaked_bytes"].number(), 3U << 20U);
}

TEST_F(DeepCopies, NameTheLineThatCannotBeRead) {
  const std::string start = "Weight\tSelf Weight\tSymbol Names\n2.00 s\t1.00 s\tmain\n";
  write("copy.txt", start + "1.00 parsecs\t0 s\t a\n");
  EXPECT_THAT(run("tarry copy.txt").errors, HasSubstr("line 3 cannot be read: '1.00 parsecs'"));
  write("copy.txt", start + "1.00 s\t1.");
  EXPECT_THAT(report("hotspots copy.txt").codes(), ElementsAre("damaged-file"));
}

}  // namespace
}  // namespace tarry::testing
