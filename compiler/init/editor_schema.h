// The JSON Schemas that give an editor its completions, as the text of a file.
#pragma once

#include <string>

#include "system_config/profile.h"

namespace tronc {

std::string TronSchemaText(const Profile& profile);
std::string SystemSchemaText();

}  // namespace tronc
