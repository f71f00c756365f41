// Takes TERM to the program. A shell that runs a command does not pass the signal on, and ends at
// once, and the container with it.
#pragma once

#include <string>

#include "compiler/plan/task.h"

namespace tronc {

// Whether it has no shell of tronc's: its command is a list, or a patch has replaced it.
bool HasPatchedCommand(const Node& container, const Task& task);

// A script for a shell whose whole process group gets TERM, as under Argo. It runs the command $1,
// and on TERM waits for the program, starts no other, and exits with the program's status.
string_view WaitOnTermScript(const Task& task);

// The same for a container's first process, which alone gets TERM. `command` is a word of shell.
std::string ForwardTermScript(const Task& task, string_view command);

// The container, with the script as its command. Its argument is the script's $1.
Node WithScript(const Node& container, string_view script, Arena& arena);

}  // namespace tronc
