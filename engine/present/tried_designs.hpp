#pragma once
#include "engine/present/page.hpp"
#include "engine/sim/core/tried_design.hpp"

namespace flopcast::core {

// What a plan has tried so far, on the axes that its answer will have.
class TriedDesigns {
 public:
  void add(const TriedDesign& design);
  bool empty() const { return designs_.empty(); }
  Page page() const;

 private:
  std::vector<TriedDesign> designs_;
};

}  // namespace flopcast::core
