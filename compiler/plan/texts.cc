#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/plan/task.h"

namespace tronc {
namespace {

bool HasBrace(const Node& value) {
  return absl::StrContains(value.text(), '{') || std::ranges::any_of(value.items(), HasBrace) ||
         std::ranges::any_of(value.entries(), HasBrace, &Entry::value);
}

}  // namespace

bool HasTextsToFill(const Task& task) {
  return !task.service->profile->paasta &&
         ((task.command.is_list() && HasBrace(task.command)) || HasBrace(task.args) ||
          std::ranges::any_of(task.env, HasBrace, &Entry::value) ||
          std::ranges::any_of(task.patches, HasBrace));
}

Task FillTexts(const Task& task, Fill fill, Arena& arena) {
  const auto filled = [&](const Node& value, Variables variables) {
    return arena.MapTexts(value, [&](const Node& written) {
      std::string text;
      for (const CommandPart& part : ParseText(written, variables, task.service->master.context))
        text += part.kind == CommandPart::Kind::kText ? std::string(part.text) : fill(part);
      return arena.Text(text);
    });
  };
  Task result = task;
  if (task.command.is_list()) result.command = filled(task.command, Variables::kAll);
  result.args = filled(task.args, Variables::kAll);
  for (Entry& variable : result.env) variable.value = filled(variable.value, Variables::kDates);
  for (Node& patch : result.patches) patch = filled(patch, Variables::kDates);
  return result;
}

CommandParts VariablesOf(const Task& task) {
  CommandParts parts = task.parsed_command != nullptr ? *task.parsed_command : CommandParts();
  std::erase_if(parts,
                [](const CommandPart& part) { return part.kind == CommandPart::Kind::kText; });
  if (!task.has_texts_to_fill) return parts;
  Arena arena;
  FillTexts(
      task,
      [&](const CommandPart& part) {
        parts.push_back(part);
        return "";
      },
      arena);
  return parts;
}

}  // namespace tronc
