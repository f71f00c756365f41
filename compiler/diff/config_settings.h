#pragma once

#include "compiler/diff/settings.h"
#include "compiler/plan/task.h"

namespace tronc {

// Every key of the tables for the task's action and job, but for those that a pod shows better and
// those that do nothing. A key that is new to a table is compared without a word here.
void AddConfigSettings(const Task& task, SettingList& settings);

}  // namespace tronc
