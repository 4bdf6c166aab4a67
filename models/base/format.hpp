#pragma once
#include <span>
#include <string>
#include <string_view>

#include "models/base/units.hpp"

// Figures as people read them, in any locale.
namespace flopcast::core {

std::string with_commas(double number, int decimals = 0);  // 16,384
std::string rounded(double number);                        // three significant digits: 6.72, 1,230
std::string abbreviated(double number);                    // 405B, 15T
std::string percent(double share, int decimals = 1);       // 41.2%
std::string readable(Seconds time);                        // 6.72 s, 54.0 days
std::string readable(Bytes size);                          // 1 GiB
std::string readable(Bandwidth rate);                      // 50.0 GB/s
std::string readable(Watts power);                         // 12.4 MW
std::string readable(Usd money);                           // $12.4M, or as ShownCurrency has it
std::string in_full(Usd money, int decimals = 0);          // $12,412,000
std::string joined(std::span<const std::string> words, std::string_view separator = ", ");

}  // namespace flopcast::core
