#pragma once
#include "engine/present/page.hpp"
#include "engine/search/sweep/sweep.hpp"

namespace flopcast::core {

// A sweep's rows as flat objects that all have the same keys, so that each can be written before the next is known.
class SweepRows {
 public:
  // `extra_keys` are dotted paths into simulate's JSON. Throws an InputError for one that the sample's report lacks.
  SweepRows(const Sweep& sweep, std::vector<std::string> extra_keys, Context& context);

  Options options() const {
    return extra_keys_.empty() ? Options{.depth = Depth::figures, .headlines = true} : Options{};
  }
  std::vector<std::string> keys() const;
  Value row(const SweptDesign& swept) const;
  // The rows are data.rows.
  Answer present(Value rows) const;

 private:
  const Sweep& sweep_;
  std::vector<std::string> extra_keys_;
};

}  // namespace flopcast::core
