// Truth: all time is in main > last_words, and then the program dies of SIGSEGV.
#include <csignal>

#include "common.h"

KEEP void last_words() { burn(600); }

int main() {
  last_words();
  return std::raise(SIGSEGV);
}
