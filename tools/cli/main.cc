#include <csignal>
#include <exception>
#include <new>

#include "tools/cli/command.h"
#include "tools/host/console.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Each tron file's memory is freed just before the next needs as much. Handing it back to the
  // kernel in between takes a tenth of a run.
  constexpr int kSpareBytes = 4 << 20;
  mallopt(M_TOP_PAD, kSpareBytes);
  mallopt(M_MMAP_THRESHOLD, kSpareBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kSpareBytes);
#endif
  // A closed pipe or a size limit then fails the write, which is reported like any other failure.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return static_cast<int>(tronc::FinishOutput(tronc::RunCommandLine(argc, argv)));
  } catch (const std::bad_alloc&) {
    return static_cast<int>(tronc::Trouble("out of memory"));
  } catch (const std::exception& error) {
    return static_cast<int>(tronc::Trouble(error.what()));
  }
}
