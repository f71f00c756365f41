#include "compiler/targets/termination.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "compiler/pod/patches.h"

namespace tronc {
namespace {

bool MayRunSeveralInTurn(string_view command) {
  constexpr auto kSigns = std::to_array<string_view>({"&&", "||", ";", "\n", "$(", "`"});
  command = absl::StripAsciiWhitespace(command);
  return std::ranges::any_of(kSigns,
                             [&](string_view sign) { return absl::StrContains(command, sign); });
}

}  // namespace

bool HasPatchedCommand(const Node& container, const Task& task) {
  return task.command.is_list() || task.command.absent() || !container["command"].is_list() ||
         !container["args"].is_list() || IsFromPatch(container["command"], task) ||
         IsFromPatch(container["args"], task);
}

string_view WaitOnTermScript(const Task& task) {
  // A trap runs once the program has ended. If others were to follow it, that is no success.
  return MayRunSeveralInTurn(task.command.text())
             ? R"sh(trap "exit \$((\$? ? \$? : 143))" TERM; eval "shift; $1")sh"
             : R"sh(trap "exit \$?" TERM; eval "shift; $1")sh";
}

std::string ForwardTermScript(const Task& task, string_view command) {
  return absl::StrCat("trap 'kill -TERM -$! || kill $!; wait $!; exit $?' TERM\n",
                      "$(command -v setsid) /bin/sh -c '", WaitOnTermScript(task), "' /bin/sh ",
                      command, " &\nwait $!\n");
}

Node WithScript(const Node& container, string_view script, Arena& arena) {
  return arena.With(container,
                    {{"command", arena.List({"/bin/sh", "-c", arena.Text(script), "/bin/sh"})}});
}

}  // namespace tronc
