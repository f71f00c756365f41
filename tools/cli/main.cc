#include <algorithm>
#include <csignal>
#include <exception>
#include <new>

#include "schema/base/failure.h"
#include "tools/cli/command.h"
#include "tools/host/console.h"
#include "tools/render/diagnostics.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tronc {
namespace {

// Known before the flags are parsed, so that a fault in them is told in JSON too.
bool WantsJsonMessages(const std::vector<string_view>& words) {
  const auto is_pair = [](string_view flag, string_view value) {
    return flag == "--format" && value == "json";
  };
  return words.size() > 1 && words[1] == "compile" &&
         (std::ranges::count(words, "--format=json") > 0 ||
          std::ranges::adjacent_find(words, is_pair) != words.end());
}

Exit RunToTheEnd(int argc, const char* const* argv) {
  try {
    return FinishOutput(RunCommandLine(argc, argv));
  } catch (const std::bad_alloc&) {
    return Trouble(As(Failure::kLimit, absl::ResourceExhaustedError("out of memory")));
  } catch (const std::exception& error) {
    return Trouble(As(Failure::kInternal, absl::InternalError(error.what())));
  }
}

}  // namespace
}  // namespace tronc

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
  tronc::Messages messages;
  const bool as_json = tronc::WantsJsonMessages({argv, argv + argc});
  if (as_json) tronc::HoldMessages(messages);
  const tronc::Exit exit = tronc::RunToTheEnd(argc, argv);
  if (as_json) tronc::PrintError(tronc::MessagesJson(messages));
  return static_cast<int>(exit);
}
