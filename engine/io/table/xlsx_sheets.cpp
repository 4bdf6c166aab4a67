#include "engine/io/table/xlsx_sheets.hpp"

#include <fmt/core.h>
#include <zip.h>
#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <pugixml.hpp>
#include <utility>
#include "engine/io/files/text_file.hpp"
#include "engine/io/table/cell_number.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_sheets = 32, most_sheet_rows = 100'000, most_sheet_columns = 1024;

// Writers differ in the prefixes that they give to XML names.
bool is_called(const char* name, std::string_view wanted) {
  const std::string_view whole = name;
  return whole.substr(whole.find(':') + 1) == wanted;
}

std::vector<pugi::xml_node> children_called(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (is_called(child.name(), name)) found.push_back(child);
  }
  return found;
}

pugi::xml_node child_called(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node child) { return is_called(child.name(), name); });
}

// Plain, or in runs of several fonts.
std::string string_in(pugi::xml_node item) {
  std::string text = child_called(item, "t").child_value();
  for (const pugi::xml_node run : children_called(item, "r")) text += child_called(run, "t").child_value();
  return text;
}

// "%", a currency's sign, or nothing.
std::string sign_in_format(std::string_view code) {
  if (const std::string_view currency = foreign_currency_in(code); !currency.empty()) return std::string(currency);
  return code.find("0%") != code.npos ? "%" : "";
}

class WorkbookReader {
 public:
  explicit WorkbookReader(const std::string& path) : path_(path) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) refuse(fmt::format("cannot be read: {}. Check the path.", error.message()));
    if (size > most_workbook_bytes) refuse_size();
    zip_.reset(zip_open(path.c_str(), ZIP_RDONLY, nullptr));
    if (!zip_) refuse("is not an Excel workbook, or has a password. Save it again as .xlsx or CSV.");
  }

  std::vector<TableSource> sheets() {
    const pugi::xml_document book = part("xl/workbook.xml"), links = part("xl/_rels/workbook.xml.rels");
    read_strings();
    read_formats();
    const std::vector<pugi::xml_node> listed =
        children_called(child_called(book.document_element(), "sheets"), "sheet");
    if (listed.size() > most_sheets)
      refuse(fmt::format("has over {} sheets. Keep the one with the prices.", most_sheets));
    std::vector<TableSource> found;
    for (const pugi::xml_node sheet : listed) {
      if (std::string_view(sheet.attribute("state").as_string("visible")) != "visible") continue;
      const char* id =
          sheet.find_attribute([](pugi::xml_attribute each) { return is_called(each.name(), "id"); }).value();
      const std::string target = links.document_element().find_child_by_attribute("Id", id).attribute("Target").value();
      const pugi::xml_document cells = part(target.starts_with('/') ? target.substr(1) : "xl/" + target);
      found.push_back(
          {path_, std::make_shared<const std::string>(text_of(child_called(cells.document_element(), "sheetData")))});
    }
    if (found.empty()) refuse("has no visible sheet. Save it again as .xlsx or CSV.");
    return found;
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const { throw InputError("", message, file_origin(path_)); }
  [[noreturn]] void refuse_size() const {
    refuse(fmt::format("is over {} MiB when unpacked, or a sheet over {} rows or {} columns. Keep only the prices.",
                       most_workbook_bytes >> 20, most_sheet_rows, most_sheet_columns));
  }

  // Empty if it is absent. No more is unpacked than the size that it declares.
  pugi::xml_document part(const std::string& name) {
    pugi::xml_document document;
    zip_stat_t entry;
    if (zip_stat(zip_.get(), name.c_str(), 0, &entry) != 0) return document;
    if (entry.size > most_workbook_bytes - unpacked_) refuse_size();
    unpacked_ += entry.size;
    std::string bytes(entry.size + 1, '\0');
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(zip_.get(), entry.index, 0),
                                                                 zip_fclose);
    const bool whole = file && std::cmp_equal(zip_fread(file.get(), bytes.data(), bytes.size()), entry.size);
    if (!whole || !document.load_buffer(bytes.data(), entry.size, pugi::parse_default | pugi::parse_ws_pcdata_single))
      refuse("is damaged. Save it again as .xlsx or CSV.");
    return document;
  }

  void read_strings() {
    const pugi::xml_document shared = part("xl/sharedStrings.xml");
    for (const pugi::xml_node item : children_called(shared.document_element(), "si"))
      strings_.push_back(string_in(item));
  }

  void read_formats() {
    const pugi::xml_document styles = part("xl/styles.xml");
    std::map<int, std::string> signs = {{9, "%"}, {10, "%"}};  // which are built in
    for (const pugi::xml_node format : child_called(styles.document_element(), "numFmts"))
      signs[format.attribute("numFmtId").as_int()] = sign_in_format(format.attribute("formatCode").value());
    for (const pugi::xml_node style : children_called(child_called(styles.document_element(), "cellXfs"), "xf"))
      signs_.push_back(signs[style.attribute("numFmtId").as_int()]);
  }

  std::string cell_text(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_text value = child_called(cell, "v").text();
    if (type == "inlineStr") return string_in(child_called(cell, "is"));
    if (value.empty() && type == "n" && !child_called(cell, "f").empty())
      refuse("has formulas that were never calculated. Open it in a spreadsheet, and save it again.");
    if (type == "s") return value.as_uint() < strings_.size() ? strings_[value.as_uint()] : "";
    if (type != "n" || value.empty()) return value.get();
    const std::size_t style = cell.attribute("s").as_uint();
    const std::string sign = style < signs_.size() ? signs_[style] : "";
    std::string number = fmt::format("{:.15g}", value.as_double() * (sign == "%" ? 100 : 1));
    // Three decimals would look like thousands.
    if (number.size() > 4 && number[number.size() - 4] == '.') number += '0';
    return number + sign;
  }

  std::string line_of(pugi::xml_node row) {
    std::string line;
    std::size_t column = 1;
    for (const pugi::xml_node cell : children_called(row, "c")) {
      std::size_t wanted = 0;
      for (const char letter : std::string_view(cell.attribute("r").value()).substr(0, 4)) {
        if (is_letter(letter)) wanted = 26 * wanted + letter - 'A' + 1;
      }
      const std::string text = cell_text(cell);
      if (wanted > most_sheet_columns && text.empty()) break;
      if (wanted > most_sheet_columns) refuse_size();
      for (; column < wanted; ++column) line += ',';
      line += '"';
      for (const char letter : text)
        line.append(letter == '"' ? 2 : 1, letter == '\n' || letter == '\r' ? ' ' : letter);
      line += "\",";
      ++column;
      if (written_ + line.size() > most_workbook_bytes) refuse_size();
    }
    written_ += line.size();
    return line;
  }

  std::string text_of(pugi::xml_node rows) {
    std::string text;
    std::size_t lines = 0;
    for (const pugi::xml_node row : children_called(rows, "row")) {
      const std::size_t number = std::max<std::size_t>(lines + 1, row.attribute("r").as_ullong());
      const std::string line = line_of(row);
      if (line.find_first_not_of("\",") == std::string::npos && !row.attribute("r").empty()) continue;
      if (number > most_sheet_rows) refuse_size();
      text.append(number - 1 - lines, '\n').append(line).append("\n");
      lines = number;
    }
    return decoded(text);
  }

  std::string path_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
  std::vector<std::string> strings_, signs_;  // the second by style
  std::size_t unpacked_ = 0, written_ = 0;
};

}  // namespace

std::vector<TableSource> sheets_of_workbook(const std::string& path) { return WorkbookReader(path).sheets(); }

}  // namespace flopcast::core
