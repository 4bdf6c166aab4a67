#include "engine/io/files/row_journal.hpp"

#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace flopcast::core {

TEST_CASE("a journal gives back its whole rows, and only to the same work", "[sweep]") {
  const ScratchFolder folder;
  const std::string path = folder.path("rows.partial");
  const Value work = Value::object({{"vary", "seed=1,2,3"}});
  const Value first = Value::object({{"row", 1}, {"problem", "two\nlines"}}), second = Value::object({{"row", 2}});
  RowJournal(path, work).append(first);
  folder.write("rows.partial", read_text(path) + R"({"row": 2, "mf)");  // killed in mid-write

  RowJournal(path, work).append(second);
  CHECK(contains(refusal_of([&] { RowJournal(path, Value::object()).remove(); }), "different sweep"));
  RowJournal resumed(path, work);
  CHECK(resumed.rows_found() == std::vector{first, second});
  resumed.remove();
  CHECK_FALSE(std::filesystem::exists(path));
}

}  // namespace flopcast::core
