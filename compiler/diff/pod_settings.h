#pragma once

#include "compiler/diff/settings.h"
#include "compiler/plan/task.h"

namespace tronc {

// Every field of the task's pod. Those that people write themselves get short paths and are matched
// by identity; any other goes by its place in the pod.
void AddPodSettings(const Task& task, const Node& pod, SettingList& settings);

}  // namespace tronc
