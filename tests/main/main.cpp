#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int count, char** arguments) {
  setenv("WAVEFUSE_VERIFY_GRAPHS", "1", 0);
  return doctest::Context(count, arguments).run();
}
