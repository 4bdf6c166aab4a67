#pragma once
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace flopcast::core {

// A row of numbers that finds the first one within a bound, in logarithmic time.
class MinTree {
 public:
  static constexpr std::int64_t absent = std::numeric_limits<std::int64_t>::max();

  explicit MinTree(int size);
  std::int64_t least() const { return levels_.back().front(); }
  std::int64_t at(int index) const { return levels_.front()[index]; }
  void set(int index, std::int64_t value);
  // There must be one: `least() <= bound`.
  int first_within(std::int64_t bound) const;

 private:
  std::vector<std::vector<std::int64_t>> levels_;  // the row, then the minima of each few, up to one
};

// A job's turn: the lower, the sooner. Priority decides, and then the order of submission.
struct Turn {
  std::int64_t order = MinTree::absent;

  static Turn of(int job, int priority) { return {std::int64_t{-priority} * (std::int64_t{1} << 32) + job}; }
  int job() const { return static_cast<int>(order & 0x7fffffff); }
  bool exists() const { return order != MinTree::absent; }
  auto operator<=>(const Turn&) const = default;
};

// Jobs that wait, in one lane for each size. Every job has its seat from the outset, so backfill finds the first one
// that is short enough without walking the queue, however long that is.
class JobQueue {
 public:
  struct Entrant {
    Turn turn;
    int parts = 0;
  };
  struct Seat {
    int lane = 0, place = 0;
  };
  struct Lane {
    int parts = 0;
    std::vector<Turn> turns;
    MinTree limits{0};  // in ticks; absent for a job that is not waiting

    Turn first_within(std::int64_t limit) const {
      return limits.least() <= limit ? turns[limits.first_within(limit)] : Turn{};
    }
  };

  // Writes each entrant's seat to `seats`, by job.
  JobQueue(const std::vector<Entrant>& entrants, std::span<Seat> seats);

  Turn first() const { return {firsts_.least()}; }
  Turn first_in(int lane) const { return {firsts_.at(lane)}; }
  const std::vector<Lane>& lanes() const { return lanes_; }  // smallest jobs first

  void join(Seat seat, std::int64_t limit);
  void leave(Seat seat);

 private:
  std::vector<Lane> lanes_;
  MinTree firsts_{0};  // of each lane
};

}  // namespace flopcast::core
