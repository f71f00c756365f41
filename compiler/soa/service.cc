#include "compiler/soa/service.h"

namespace tronc {

std::string RenderFixedPart(const CommandPart& part, const Service& service, const Job& job,
                            const Action& action) {
  using Kind = CommandPart::Kind;
  switch (part.kind) {
    case Kind::kActionName:
      return std::string(action.name.text());
    case Kind::kNode:
      return PythonText(action.hostname);
    case Kind::kNamespace:
      return std::string(job.id.substr(0, job.id.find('.')));
    case Kind::kJobName:
      return std::string(job.id);
    case Kind::kManual:
      return "false";
    case Kind::kCleanupStatus:
      return "UNKNOWN";
    case Kind::kContext:
      return PythonText(service.master.context[part.text]);
    default:
      return std::string(part.text);
  }
}

}  // namespace tronc
