#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/output_files.hpp"
#include "engine/commands/request.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "engine/sim/core/context.hpp"
#include "models/schema/document.hpp"
#include "models/schema/library.hpp"

namespace flopcast::core {

class Watch;

enum class ExitStatus { done, failed, bad_input, unworkable };

// One run of a command: its arguments, and what every command needs around them.
class Invocation {
 public:
  Invocation();
  ~Invocation();

  Arguments arguments;
  Format format = Format::text;
  OutputFiles outputs;

  const SharedLibrary& library();

  // With --set applied. No output may replace it, or a file that it names.
  Document load(const std::string& path);
  // The SCENARIO operands, each loaded so.
  std::vector<Document> documents();
  // The first of them. With none given, an empty document with --set applied.
  Document document();
  SharedScenario scenario();

  // With a progress bar on a terminal, and cancelled by Ctrl-C.
  Outcome run(const Request& request);
  // Runs it, writes the files of --report and --workbook, and prints the answer.
  ExitStatus answer(const Request& request);

  // Writes the answer to standard output in the format asked for.
  ExitStatus print(const Answer& answer);
  // For output that is not an Answer, such as rows as they finish. Flushes.
  void write(std::string_view text);
  // A line on standard error.
  void tell(std::string_view message);
  Notify notify();
  // Writes the file that an option names, and says so.
  void save(std::string_view option, std::string_view bytes);
  // Likewise, if the option was given.
  void save_report(const Outcome& outcome);
  void save_workbook(const Outcome& outcome, std::string_view option = "workbook");

  // The text of a scenario that was read, since a pipe cannot be read again to show a line of it.
  const std::string* scenario_text(const std::string& shown_path) const;

 private:
  SharedLibrary library_;
  Context context_;
  std::unique_ptr<Watch> watch_;
  std::map<std::string, std::string> scenario_texts_;
};

// Applies each --set KEY=VALUE.
void apply_settings(const Arguments& arguments, Document& document);

}  // namespace flopcast::core
