#pragma once
#include <span>
#include <vector>

// The arithmetic of interest. Rates are for one period, and the first flow is at time zero.
namespace flopcast::core {

double net_present_value(double rate, std::span<const double> flows);

// Every rate at which the flows are worth nothing, ascending: there may be none, or several.
std::vector<double> internal_rates(std::span<const double> flows);

// The level payment that brings a debt down to `residual`.
double level_payment(double rate, double periods, double debt, double residual, bool in_advance);

// What is owed after some periods of payments in advance.
double balance_after(double rate, double periods, double payment, double debt);

}  // namespace flopcast::core
