// What tronc has to say about an input, as plain data.
#pragma once

#include <string>
#include <vector>

namespace tronc {

enum class Severity { kWarning, kError };

// A place in an input file. Lines and columns count from 1, and columns count characters.
struct Location {
  std::string file;  // Empty, with line 0, when no file is at fault.
  int line = 0;
  int column = 0;
  int length = 0;     // In characters, within the line.
  std::string label;  // What this place has to do with the diagnostic. May be empty.

  // The source line, or the part of a very long one that starts at `excerpt_column`.
  std::string excerpt;
  int excerpt_column = 1;
};

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string rule;  // A stable id, such as "unknown-key".
  std::string message;
  Location location;
  std::vector<Location> related;
  std::vector<std::string> help;
  // What the fault affects: each is "service", "service.job" or "service.job.action".
  std::vector<std::string> subjects;
  // Identifies the fault wherever its line moves to.
  std::string fingerprint;
};

}  // namespace tronc
