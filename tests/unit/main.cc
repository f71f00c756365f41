#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // A fixed seed makes a failure repeatable. Set RC_PARAMS to try other inputs.
  setenv("RC_PARAMS", "seed=1 max_success=1000", /*replace=*/0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
