#include "engine/io/files/text_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "models/base/format.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t read_bytes = std::size_t{1} << 18;

std::string last_error() { return std::generic_category().message(errno); }

std::string_view binary_format_remedy(std::string_view start) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    return "this is a workbook or a zip archive, not text. Save the sheet as CSV, or unpack it.";
  }
  if (start.starts_with("\x1F\x8B")) return "this is compressed with gzip. Unpack it first.";
  if (start.starts_with("%PDF")) return "this is a PDF, not text. Copy its table into a CSV file.";
  return {};
}

// Closes the descriptor, and gives the first error's number or 0.
int write_and_close(int descriptor, std::string_view bytes, bool durably) {
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && durably && ::fsync(descriptor) != 0 && errno != EINVAL) error = errno;
  if (::close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

// Of standard output or error, if the path leads there; else -1.
int standard_descriptor(const std::string& path) {
  struct stat named{}, open{};
  if (::stat(path.c_str(), &named) != 0) return -1;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (::fstat(descriptor, &open) == 0 && open.st_dev == named.st_dev && open.st_ino == named.st_ino)
      return descriptor;
  }
  return -1;
}

int write_in_place(const std::string& path, std::string_view bytes) {
  const int standard = standard_descriptor(path);
  const int descriptor = standard >= 0 ? ::dup(standard) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  return descriptor < 0 ? errno : write_and_close(descriptor, bytes, false);
}

int write_and_rename(const fs::path& target, const fs::file_status& before, std::string_view bytes) {
  if (fs::exists(before) && ::access(target.c_str(), W_OK) != 0) return errno;
  fs::path partial;
  int descriptor = -1;
  for (int attempt = 0; descriptor < 0; ++attempt) {
    partial = target.parent_path() / fmt::format(".flopcast-{}-{}.partial", ::getpid(), attempt);
    descriptor = ::open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno != EEXIST) return errno;
  }
  std::error_code ignored;
  if (fs::exists(before)) fs::permissions(partial, before.permissions(), ignored);
  int error = write_and_close(descriptor, bytes, true);
  if (error == 0 && ::rename(partial.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) fs::remove(partial, ignored);
  return error;
}

}  // namespace

std::string shown_path(const std::string& path) { return path == "-" ? "<stdin>" : path; }

Origin file_origin(const std::string& path) { return {std::make_shared<const std::string>(shown_path(path))}; }

std::string file_stamp(const std::string& path) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return "a pipe, which can be read only once";
  return fmt::format("{} {}", fs::file_size(path, unknown),
                     fs::last_write_time(path, unknown).time_since_epoch().count());
}

TextStream::TextStream(const std::string& path, std::size_t most_bytes) : path_(path), most_bytes_(most_bytes) {
  if (path == "-") {
    file_.reset(stdin, [](std::FILE*) {});
    return;
  }
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) refuse("this is a folder. Name a file in it.");
  if (const std::uintmax_t size = fs::file_size(path, unknown); !unknown) check_size(size);
  std::FILE* opened = std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) refuse("cannot open the file: " + last_error() + ". Check the path.");
  file_.reset(opened, [](std::FILE* file) { std::fclose(file); });
}

void TextStream::refuse(const std::string& message) const { throw InputError("", message, file_origin(path_)); }

void TextStream::check_size(std::size_t bytes) const {
  if (bytes <= most_bytes_) return;
  refuse(fmt::format("the file is over {}, the limit for its kind. Check that it is the right one, or split it.",
                     readable(static_cast<double>(most_bytes_) * units::byte)));
}

bool TextStream::append_to(std::string& text) {
  if (!file_) return false;
  piece_.resize(read_bytes);
  piece_.resize(std::fread(piece_.data(), 1, piece_.size(), file_.get()));
  // Half a character, at the end of a piece, would hide its encoding.
  for (int byte = 0; piece_.size() >= read_bytes && piece_.size() < 2 * read_bytes && !isascii(piece_.back());) {
    if (byte = std::fgetc(file_.get()); byte == EOF) break;
    piece_ += static_cast<char>(byte);
  }
  if (std::ferror(file_.get()) != 0) refuse("cannot read the file: " + last_error() + ".");
  if (const std::string_view remedy = binary_format_remedy(piece_); bytes_read_ == 0 && !remedy.empty()) {
    refuse(std::string(remedy));
  }
  check_size(bytes_read_ += piece_.size());
  if (piece_.size() < read_bytes) file_.reset();
  const std::size_t before = text.size();
  decoder_.decode(piece_, !file_, text);
  if (text.find('\0', before) != text.npos) refuse("the file holds zero bytes, so it is not text. Save it as UTF-8.");
  return true;
}

std::string read_text(const std::string& path, std::size_t most_bytes) {
  TextStream stream(path, most_bytes);
  std::string text;
  while (stream.append_to(text)) {
  }
  return text;
}

std::string decoded(std::string_view bytes) {
  std::string text;
  Decoder().decode(bytes, true, text);
  return text;
}

void write_file(const std::string& path, std::string_view bytes) {
  std::error_code unknown;
  const fs::file_status before = fs::status(path, unknown);
  const fs::path target = fs::canonical(path, unknown);  // a link stays a link
  // A device or a pipe cannot be replaced, and nor may a log that /dev/stdout leads to.
  const bool in_place = fs::exists(before) && (!fs::is_regular_file(before) || standard_descriptor(path) >= 0);
  const int error =
      in_place ? write_in_place(path, bytes) : write_and_rename(unknown ? fs::path(path) : target, before, bytes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

}  // namespace flopcast::core
