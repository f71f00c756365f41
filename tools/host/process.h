// Runs other programs, with no shell. Any number of threads may do so at once.
#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace tronc {

struct ProcessSpec {
  std::string program;                 // Looked up in PATH.
  std::vector<std::string> arguments;  // None is empty, which Boost.Process cannot pass safely.
  // Changes to our own environment. A variable without a value is removed.
  std::map<std::string, std::optional<std::string>> environment;
};

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a program to its end, with no input. Unavailable if it cannot start, and DeadlineExceeded if
// it had to be killed.
absl::StatusOr<ProcessResult> RunProcess(const ProcessSpec& spec,
                                         absl::Duration limit = absl::InfiniteDuration());

// A program that answers requests until its input ends. Its standard error is dropped.
class Coprocess {
 public:
  static absl::StatusOr<std::unique_ptr<Coprocess>> Start(const ProcessSpec& spec);
  virtual ~Coprocess() = default;

  // False if the program has gone, given that SIGPIPE is ignored.
  virtual bool Send(const std::string& request) = 0;
  virtual std::istream& answers() = 0;
};

}  // namespace tronc
