// What tronc has to say about an input, as plain data.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tronc {

// A note tells of a cluster that is busy for now, and fails nothing.
enum class Severity { kWarning, kError, kNote };

// Whether some node can run a pod, in order of hope. Only kImpossible is an error.
enum class Verdict : uint8_t { kImpossible, kUnknown, kPossible };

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

  // Just past the last character, which may be on a later line.
  int end_line = 0;
  int end_column = 0;
};

// A service, a job or an action. An object of a cluster, such as "Pod/web", stands as a service.
struct Subject {
  std::string service;  // Empty: everything.
  std::string job;
  std::string action;

  // The parts, joined with dots.
  std::string Id() const;
  // Whether `other` is this subject, or lies inside it.
  bool Contains(const Subject& other) const;
  auto operator<=>(const Subject&) const = default;
};

// A change to a file. It counts the bytes of the text as UTF-8, after any byte order mark.
struct TextEdit {
  size_t offset = 0;
  size_t length = 0;
  std::string text;  // What takes their place.
};

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string rule;  // A stable id, such as "unknown-key".
  std::string message;
  Location location;
  std::vector<Location> related;
  std::vector<std::string> help;
  std::vector<Subject> subjects;  // What the fault affects, in order of id. None: everything.
  // Identifies the fault wherever its line moves to.
  std::string fingerprint;

  // Where the fault is, whatever the working directory and the line: the file's path in the tree,
  // or only its name outside it, and the keys down to the value, as in "report.actions.run.mem".
  std::string tree_path;
  std::string key_path;

  std::optional<TextEdit> fix;  // Replaces the text at `location`, if one repair is certain.
};

// What a run checked, and what it could not.
struct Summary {
  struct Skipped {
    std::string check;  // A rule's id, or the path of a file that was named and is not read.
    std::string why;
    auto operator<=>(const Skipped&) const = default;
  };

  size_t actions = 0;
  size_t files = 0;
  // The pods, by whether some node can run them.
  size_t possible = 0;
  size_t unknown = 0;
  size_t impossible = 0;
  std::vector<Skipped> skipped;
  std::vector<std::string> unread;  // The tron files and directories whose jobs are not known.
};

}  // namespace tronc
