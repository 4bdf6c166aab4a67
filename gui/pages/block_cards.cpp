#include "gui/pages/block_cards.hpp"

#include <QApplication>
#include <QClipboard>
#include <QGridLayout>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

#include "engine/io/files/text_file.hpp"
#include "engine/io/writers/block_csv.hpp"
#include "engine/io/writers/svg.hpp"
#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/pages/diagram_view.hpp"
#include "gui/pages/findings_card.hpp"
#include "gui/pages/painting.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

QLabel* selectable(QLabel* label) {
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

// A titled frame with an export menu.
class Card : public QFrame {
 public:
  Card(const std::string& title, QWidget* content, const Dialogs& dialogs) : title_(qt(title)), dialogs_(dialogs) {
    set_role(this, "card");
    header_->addWidget(make_label(title_, "heading"), 1);
    QToolButton* button = add_button("Export", "Save or copy this");
    button->setMenu(menu_);
    button->setPopupMode(QToolButton::InstantPopup);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 12, 10);
    column->addLayout(header_);
    column->addWidget(content, 1);
  }

  QToolButton* add_button(const QString& text, const QString& tip) {
    auto* button = new QToolButton;
    button->setObjectName(text);
    button->setText(text);
    button->setToolTip(tip);
    set_role(button, "muted");
    header_->insertWidget(1, button);
    return button;
  }

  void add_action(const QString& text, const std::function<void()>& action) {
    menu_->addAction(text, this, action)->setObjectName(text);
  }

  void add_export(const QString& format, const std::function<std::string()>& bytes) {
    add_action("Save as " + format + "...", [this, format, bytes] {
      const QString suffix = "." + format.toLower();
      const QString name = (title_.isEmpty() ? "table" : title_.toLower()).replace(' ', '-').remove('/') + suffix;
      // New results may replace this card while the dialog is open.
      const Dialogs& dialogs = dialogs_;
      const std::string content = bytes();
      const QString path = dialogs.file_to_save("Export", format + " (*" + suffix + ")", name);
      if (!path.isEmpty()) dialogs.attempt([&] { write_file(path.toStdString(), content); });
    });
  }

 private:
  QString title_;
  const Dialogs& dialogs_;
  QHBoxLayout* header_ = new QHBoxLayout;
  QMenu* menu_ = new QMenu(this);
};

QString table_markup(const Table& table) {
  const Inks inks = current_inks();
  const auto is_blank = [&table](std::size_t column) {
    return !table.rows.empty() && std::ranges::all_of(table.rows, [column](const auto& row) {
      return column < row.size() && row[column].empty();
    });
  };
  const auto row_markup = [&](std::optional<std::size_t> index, const std::vector<std::string>& cells, Rgb ink,
                              Rgb rule) {
    QString row = "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (is_blank(i)) continue;
      const bool numeric = i < table.columns.size() && table.columns[i].numeric;
      const QString winning = "; font-weight: 600; background-color: " + QColor(winner_tint(inks)).name();
      // An indented title continues the row above.
      const bool inset = (i > 0 && !numeric) || cells[i].starts_with(' ');
      row += QString("<td align=%1 style='color: %2; border-bottom: 1px solid %3; padding-left: %5px%6'>%4</td>")
                 .arg(numeric ? "right" : "left", QColor(ink).name(), QColor(rule).name(),
                      qt(table.star(index, i)) + qt(cells[i]).toHtmlEscaped(), inset ? "16" : "4",
                      table.wins(index, i) ? winning : "");
    }
    return row + "</tr>";
  };
  std::vector<std::string> titles;
  titles.reserve(table.columns.size());
  for (const Column& column : table.columns) titles.push_back(column.title);
  QString markup = "<table width=100% cellpadding=4 cellspacing=0 style='border-collapse: collapse'>";
  markup += row_markup({}, titles, inks.muted, inks.muted);
  for (std::size_t i = 0; i < table.rows.size(); ++i) markup += row_markup(i, table.rows[i], inks.text, inks.grid);
  return markup + "</table>";
}

// At twice the screen's resolution, for slides.
QImage picture_of(QWidget* widget) {
  QImage image(2 * widget->size(), QImage::Format_RGB32);
  image.setDevicePixelRatio(2);
  image.fill(QColor(current_inks().paper));
  widget->render(&image, {}, {}, QWidget::DrawChildren);
  return image;
}

void add_zoom_buttons(Card* card, DiagramView* view) {
  const QString hint = ". Ctrl and the wheel zoom too; drag to pan, and double-click to reset.";
  QObject::connect(card->add_button("Zoom out", "Show more" + hint), &QToolButton::clicked, view,
                   [view] { view->zoom(0.5); });
  QObject::connect(card->add_button("Zoom in", "Show less" + hint), &QToolButton::clicked, view,
                   [view] { view->zoom(2); });
}

void add_chart_exports(Card* card, QWidget* view, const std::function<Chart()>& shown) {
  card->add_export("PNG", [view] { return png_bytes(picture_of(view)); });
  card->add_export("SVG", [shown, view] { return svg_text(shown(), view->width(), view->height()); });
  card->add_export("CSV", [shown] { return chart_csv(shown()); });
  card->add_action("Copy as a picture", [view] { QApplication::clipboard()->setImage(picture_of(view)); });
}

struct CardMaker {
  const Dialogs& dialogs;
  const OnPick& on_pick;
  FabricZoom& zoom;

  QWidget* operator()(const Paragraph& paragraph) const {
    return selectable(make_label(qt(paragraph.text), paragraph.verdict ? "verdict" : ""));
  }

  QWidget* operator()(const Figures& figures) const {
    constexpr int most_in_a_row = 6;
    const auto count = static_cast<int>(figures.size());
    const int rows = std::max(1, (count + most_in_a_row - 1) / most_in_a_row), columns = (count + rows - 1) / rows;
    auto* tiles = new QWidget;
    auto* grid = new QGridLayout(tiles);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setSpacing(10);
    for (int i = 0; i < count; ++i) {
      auto* tile = new QFrame;
      set_role(tile, "card");
      auto* column = new QVBoxLayout(tile);
      column->setSpacing(2);
      QLabel* value = selectable(make_label(qt(figures[i].value), "figure"));
      value->setObjectName(qt(figures[i].label));
      column->addWidget(make_label(qt(figures[i].label), "muted"));
      column->addWidget(value);
      column->addWidget(make_label(qt(figures[i].note), "muted"));
      column->addStretch();
      grid->addWidget(tile, i / columns, i % columns);
      grid->setColumnStretch(i % columns, 1);
    }
    return tiles;
  }

  QWidget* operator()(const Table& table) const {
    QLabel* text = selectable(make_label(""));
    text->setTextFormat(Qt::RichText);
    text->setText(table_markup(table));
    text->setAlignment(Qt::AlignTop);
    auto* card = new Card(table.title, text, dialogs);
    card->add_export("CSV", [table] { return table_csv(table); });
    card->add_action("Copy as CSV", [table] { QApplication::clipboard()->setText(qt(table_csv(table))); });
    return card;
  }

  QWidget* operator()(const Chart& chart) const {
    if (chart.fabric) {
      auto* explorer = new FabricExplorer(chart, zoom);
      auto* card = new Card(chart.title, explorer, dialogs);
      add_chart_exports(card, explorer->picture(), [explorer] { return explorer->chart(); });
      return card;
    }
    const bool plotted = !is_diagram(chart);
    DiagramView* diagram = plotted ? nullptr : new DiagramView(chart);
    QWidget* view = plotted ? make_plot_view(chart, on_pick) : diagram;
    view->setMinimumSize(260, static_cast<int>(natural_height(chart)));
    view->setAccessibleName(qt(chart.title));
    auto* card = new Card(chart.title, view, dialogs);
    if (chart.kind == ChartKind::timeline) add_zoom_buttons(card, diagram);
    add_chart_exports(card, view, [chart] { return Chart(chart); });
    return card;
  }

  QWidget* operator()(const Findings& findings) const { return make_findings_card(findings); }
};

}  // namespace

QWidget* make_card(const Block& block, const Dialogs& dialogs, const OnPick& on_pick, FabricZoom& zoom) {
  return std::visit(CardMaker{dialogs, on_pick, zoom}, block);
}

}  // namespace flopcast::gui
