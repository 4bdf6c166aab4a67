#pragma once
#include "engine/present/chart.hpp"

namespace flopcast::core {

struct RunDetail;
struct SiteResult;

// These two need a run that finishes.
Chart progress_chart(const RunDetail& run);
Chart finish_chart(const RunDetail& run);
Chart power_chart(const SiteResult& site);

}  // namespace flopcast::core
