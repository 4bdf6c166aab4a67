#include "gui/pages/demand_offers.hpp"

#include <QAction>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/forms/list_drawer.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

QWidget* make_demand_offers(ListDrawer& lists) {
  auto* offers = new QWidget;
  auto* column = new QVBoxLayout(offers);
  column->setContentsMargins(16, 12, 16, 0);
  column->addWidget(make_label(
      "Utilization decides buy against rent. Say what work the cluster does, and it is worked out.", "verdict"));
  auto* row = new QHBoxLayout;
  column->addLayout(row);
  const auto offer = [offers, row](const QString& text, const QString& detail, const std::function<void()>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    QObject::connect(button, &QPushButton::clicked, offers, action);
    auto* card = new QFrame;
    set_role(card, "card");
    auto* lines = new QVBoxLayout(card);
    lines->addWidget(button);
    lines->addWidget(make_label(detail, "muted"), 1, Qt::AlignTop);
    row->addWidget(card, 1);
  };
  const auto from_menu = [offers](const char* name) {
    return [offers, name] { offers->window()->findChild<QAction*>(name)->trigger(); };
  };
  offer("Add jobs", "Sizes, durations and arrivals, simulated with their queue.",
        [&lists] { lists.add_to("demand.jobs"); });
  offer("Add a service", "A load that swings through the day, and grows.",
        [&lists] { lists.add_to("demand.services"); });
  offer("Import a job trace...", "Your own history, from sacct, SWF or CSV.", from_menu("Job trace"));
  offer("Import measured use...", "DCGM metrics, nvidia-smi logs or a cloud bill.",
        from_menu("Measured use or a cloud bill"));
  offers->hide();
  return offers;
}

}  // namespace flopcast::gui
