#include "engine/present/report/dashboard.hpp"

#include <algorithm>

#include "engine/present/drawing/chart_drawing.hpp"

namespace flopcast::core {

Page dashboard(const Answer& answer) {
  constexpr std::size_t most_charts = 4;
  const auto is_small_chart = [](const Block& block) {
    return std::holds_alternative<Chart>(block) && !is_wide(block);
  };
  const auto leads = [&](const Block& block) { return is_small_chart(block) && std::get<Chart>(block).leads; };
  std::vector<Block> charts;
  for (std::size_t i = 1; i < answer.pages.size(); ++i) {
    const std::vector<Block>& blocks = answer.pages[i].blocks;
    auto leading = std::ranges::find_if(blocks, leads);
    if (leading == blocks.end()) leading = std::ranges::find_if(blocks, is_small_chart);
    if (leading != blocks.end()) charts.push_back(*leading);
  }
  // The last page has the money, which belongs beside the first page's speed.
  if (charts.size() > 2) std::rotate(charts.begin() + 1, charts.end() - 1, charts.end());
  charts.resize(std::min(charts.size(), most_charts));
  Page page = answer.pages.at(0);
  page.blocks.insert(page.blocks.end(), charts.begin(), charts.end());
  return page;
}

}  // namespace flopcast::core
