#include "engine/io/writers/text_writer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/io/files/encoding.hpp"

namespace flopcast::core {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t prose_width = 100, table_width = 120, narrowest_wrapped_column = 28, gap = 2;

// A word longer than `width` gets a line of its own.
Lines broken_into_lines(std::string_view text, std::size_t width) {
  Lines lines;
  while (true) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (character_count(text.substr(0, end)) > width) {
      const std::size_t space = text.rfind(' ', width);
      end = std::min(end, space != text.npos && space > 0 ? space : text.find(' ', width));
    }
    lines.push_back(printable(text.substr(0, end)));
    if (end == text.size()) return lines;
    text.remove_prefix(end + 1);
  }
}

void end_line(std::string& out) {
  out.erase(out.find_last_not_of(' ') + 1);
  out += '\n';
}

// Each column is as wide as its cells, but the widest columns of words give way until the table fits.
std::vector<std::size_t> column_widths(const Table& table) {
  std::vector<std::size_t> widths;
  widths.reserve(table.columns.size());
  for (const Column& column : table.columns) widths.push_back(character_count(column.title));
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
      widths[i] = std::max(widths[i], std::min(character_count(row[i]), table_width));
    }
  }
  for (std::size_t total = std::reduce(widths.begin(), widths.end(), gap * widths.size()); total > table_width;
       --total) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::size_t to_beat = widest != nullptr ? *widest : narrowest_wrapped_column;
      if (!table.columns[i].numeric && widths[i] > to_beat) widest = &widths[i];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

void write_row(const Lines& row, const Table& table, const std::vector<std::size_t>& widths, std::string& out) {
  std::vector<Lines> cells;
  std::size_t height = 1;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    cells.push_back(broken_into_lines(i < row.size() ? std::string_view(row[i]) : "", widths[i]));
    height = std::max(height, cells.back().size());
  }
  for (std::size_t line = 0; line < height; ++line) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string_view cell = line < cells[i].size() ? std::string_view(cells[i][line]) : "";
      const std::size_t padding = widths[i] - std::min(widths[i], character_count(cell));
      const bool right = table.columns[i].numeric;
      out.append(gap + (right ? padding : 0), ' ').append(cell).append(right ? 0 : padding, ' ');
    }
    end_line(out);
  }
}

std::string underlined(std::string_view title, char rule) {
  return printable(title) + "\n" + std::string(std::min(character_count(title), prose_width), rule) + "\n";
}

std::string block_text(const Paragraph& paragraph) { return paragraph.text.empty() ? "" : wrapped(paragraph.text); }

std::string block_text(const Figures& figures) {
  Table table{"", {{"", false}, {"", true}, {"", false}}};
  for (const auto& [label, value, note] : figures) table.rows.push_back({label, value, note});
  return table_text(table);
}

std::string block_text(const Table& table) {
  return (table.title.empty() ? "" : wrapped(table.title)) + table_text(table);
}

std::string block_text(const Chart& /*chart*/) { return ""; }

std::string block_text(const Findings& findings) {
  std::string out;
  for (const Finding& finding : findings) {
    out += wrapped(finding.message, "  " + std::string(name_of(finding.severity)) + ": ");
  }
  return out;
}

std::string page_text(const Page& page) {
  std::string out;
  for (const Block& block : page.blocks) {
    const std::string text = std::visit([](const auto& content) { return block_text(content); }, block);
    out.append(out.empty() || text.empty() ? "" : "\n").append(text);
  }
  return out;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return result;
}

std::string wrapped(std::string_view text, const std::string& lead) {
  const std::size_t indent = std::min(character_count(lead), prose_width / 2);
  std::string out;
  for (const std::string& line : broken_into_lines(text, prose_width - indent)) {
    out.append(out.empty() ? lead : std::string(indent, ' ')).append(line);
    end_line(out);
  }
  return out;
}

std::string table_text(const Table& table) {
  const std::vector<std::size_t> widths = column_widths(table);
  std::string out;
  if (std::ranges::any_of(table.columns, [](const Column& column) { return !column.title.empty(); })) {
    Lines titles, rules;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      titles.push_back(table.columns[i].title);
      rules.emplace_back(widths[i], '-');
    }
    write_row(titles, table, widths, out);
    write_row(rules, table, widths, out);
  }
  for (const Lines& row : table.rows) write_row(row, table, widths, out);
  return out;
}

std::string answer_text(const Answer& answer) {
  std::string out = answer.title.empty() ? "" : underlined(answer.title, '=');
  for (const Page& page : answer.pages) {
    const std::string text = page_text(page);
    if (text.empty()) continue;
    if (!out.empty()) out += '\n';
    // The first page is the answer, and comes straight after the title.
    if (&page != answer.pages.data() && !page.title.empty()) out += underlined(page.title, '-');
    out += text;
  }
  return out;
}

}  // namespace flopcast::core
