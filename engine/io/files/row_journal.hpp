#pragma once
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "models/schema/value.hpp"

namespace flopcast::core {

// Rows kept on disk as they finish, a line of JSON each, so that work which is stopped or killed can resume.
class RowJournal {
 public:
  // Opens or starts the file. `work` describes all that the rows depend on: an InputError is thrown, and the file is
  // left alone, if it holds rows of other work.
  RowJournal(std::string path, const Value& work);

  // What the file held when it was opened, less a last line that was cut short.
  const std::vector<Value>& rows_found() const { return rows_found_; }
  // Throws std::system_error.
  void append(const Value& row);
  // For when the rows are safe elsewhere.
  void remove();

 private:
  std::string path_;
  std::vector<Value> rows_found_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace flopcast::core
