// Validates a soa-configs tree and, if it passes, prints the Pods of one fixed run.
#include <tronc/tronc.h>

#include <chrono>
#include <iostream>

// Prints one tab-separated row for each diagnostic.
static void Report(const tronc::Result& result) {
  if (!result.failure.empty()) std::cerr << result.failure << '\n';
  for (const tronc::Diagnostic& diagnostic : result.diagnostics) {
    std::cerr << (diagnostic.severity == tronc::Severity::kError ? "error" : "warning") << '\t'
              << diagnostic.rule << '\t' << diagnostic.location.file << '\t'
              << diagnostic.location.line << '\t' << diagnostic.message << '\n';
  }
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: pods SOA_DIR\n";
    return 2;
  }
  const tronc::Project project = tronc::Project::Load({.soa_dir = argv[1]});

  const tronc::Result checked = project.Validate();
  Report(checked);
  if (!checked.passed) return 1;

  using namespace std::chrono;
  const tronc::Result compiled = project.Compile(
      {.run_number = 7, .run_time = sys_days(2026y / March / 1) + 17h, .run_suffix = "demo"});
  if (!compiled.passed) {
    Report(compiled);
    return 1;
  }
  for (const tronc::Document& pod : compiled.documents) std::cout << "---\n" << pod.text;
}
