// JUnit XML: a test case for each diagnostic, which fails if the diagnostic fails the command.
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "compiler/report/report.h"
#include "schema/base/text.h"
#include "tools/render/diagnostics.h"

namespace tronc {

std::string JunitReport(const DiagnosticReport& report) {
  using boost::property_tree::ptree;
  ptree document;
  ptree& suite = document.add_child("testsuites.testsuite", {});
  suite.put("<xmlattr>.name", absl::StrCat("tronc ", report.command));
  size_t failures = 0;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    const Location& place = diagnostic.location;
    const std::string file = Printable(place.file);
    ptree& test = suite.add_child("testcase", {});
    test.put("<xmlattr>.classname", file);
    test.put("<xmlattr>.name",
             absl::StrCat(diagnostic.rule, " at ", place.line, ":", place.column));
    test.put("<xmlattr>.file", file);
    test.put("<xmlattr>.line", place.line);
    const bool fails = Report{.strict = report.strict}.Fails(diagnostic);
    ptree& detail = test.put(fails ? "failure" : "system-out", DiagnosticText(diagnostic, Paint()));
    if (!fails) continue;
    detail.put("<xmlattr>.type", diagnostic.rule);
    detail.put("<xmlattr>.message", Printable(diagnostic.message));
    ++failures;
  }
  // Some CI systems take a report without any test for a broken one.
  if (report.diagnostics.empty()) {
    suite.put("testcase.<xmlattr>.classname", "tronc");
    suite.put("testcase.<xmlattr>.name",
              report.checked.empty() ? "nothing was checked" : report.checked);
  }
  suite.put("<xmlattr>.tests", suite.count("testcase"));
  suite.put("<xmlattr>.failures", failures);
  suite.put("<xmlattr>.errors", 0);
  std::ostringstream out;
  write_xml(out, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return out.str();
}

}  // namespace tronc
