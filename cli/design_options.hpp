#pragma once
#include "cli/command.hpp"
#include "engine/io/workbook/workbook.hpp"
#include "engine/present/page.hpp"
#include "engine/search/grid.hpp"

// What the commands that simulate designs share.
namespace flopcast::core {

Option vary_option(Times times);
// From each --vary KEY=A,B.
Grid grid_of(const Invocation& invocation, int most);
std::vector<std::string> files_varied(const Grid& grid);

Option report_option();
// Writes the file of --report, if it was asked for.
void save_report(Invocation& invocation, const Answer& answer, const Resolved& resolved);

Option workbook_option();
// Likewise for --workbook, from anything that `write_workbook` takes.
template <class Content>
void save_workbook(Invocation& invocation, const Content& content, std::string_view option = "workbook") {
  if (const std::optional<std::string> path = invocation.arguments.text(option)) {
    write_workbook(*path, content);
    invocation.tell("Wrote " + *path);
  }
}

}  // namespace flopcast::core
