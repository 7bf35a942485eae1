// Truth: four lambdas of main take 10, 20, 30 and 40 % of the CPU time. Two are inlined, and one is generic.
#include "common.h"

template <class Work>
KEEP void run(Work work) {
  work();
}

int main() {
  [](auto units) KEEP { burn(units); }(150);
  []() KEEP { burn(300); }();
  run([] { burn(450); });
  run([] { burn(600); });
}
