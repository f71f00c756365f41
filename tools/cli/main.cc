#include <csignal>
#include <exception>
#include <new>

#include "tools/cli/command.h"
#include "tools/cli/console.h"

int main(int argc, char** argv) {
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
