#pragma once
#include "gui/forms/form_state.hpp"

// The scenario's lists that are edited as tables, and how a row of one stays valid.
namespace flopcast::gui {

struct ListKind {
  std::string key;
  QString title, add, empty;
  std::vector<std::string> columns;  // always shown, beside any that a row sets
};
const std::vector<ListKind>& list_kinds();
// The list that `key` is or lies in, or null.
const ListKind* list_holding(std::string_view key);

// Adds a row that suits the cluster, and removes what cannot stand beside it. Throws InputError.
void add_row(Document& document, const std::vector<Setting>& settings, const std::string& list);
// A job is given by its duration or by a model, and a service by its GPUs or by a model. Having set `key` to the one,
// this clears the other.
void keep_one_form(Document& document, const std::string& key);
// Having set `key`, if it is a pool's or a team's name, this renames it in the jobs and services too.
void follow_new_name(Document& document, const std::vector<Setting>& settings, const std::string& key);

}  // namespace flopcast::gui
