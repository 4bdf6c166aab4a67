#include <QApplication>
#include <QCommandLineParser>
#include <clocale>
#include <cstdio>

#include "gui/preferences.hpp"
#include "gui/screenshots.hpp"

namespace flopcast::gui {
namespace {

constexpr int failed = 1, bad_input = 2;

void declare_options(QCommandLineParser& parser) {
  parser.setApplicationDescription(
      "Explore a GPU cluster's speed, power and cost in a window.\n\n"
      "Example: flopcast-gui cluster.json --screenshots pictures --size 1920x1080");
  parser.addPositionalArgument("SCENARIO", "The file to open. Without one, five questions and their examples.",
                               "[SCENARIO]");
  parser.addOptions({{{"h", "help"}, "Show this help."},
                     {"version", "Show the version."},
                     {"screenshots", "Save every page as a PNG in this folder, and exit. Needs no display.", "DIR"},
                     {"size", "The window's size.", "WIDTHxHEIGHT", "1366x768"},
                     {"theme", "light or dark.", "THEME"}});
}

QSize size_of(const QString& text) {
  const QStringList sides = text.split('x');
  const QSize size(sides.value(0).toInt(), sides.value(1).toInt());
  if (sides.size() == 2 && size == size.expandedTo({640, 480}).boundedTo({8192, 8192})) return size;
  throw InputError("--size", '"' + text.toStdString() + "\" is not a size. Give one from 640x480 to 8192x8192.");
}

Theme theme_of(const QString& name) {
  if (name == "light" || name == "dark") return name == "dark" ? Theme::dark : Theme::light;
  throw InputError("--theme", '"' + name.toStdString() + "\" is not a theme. Give light or dark.");
}

// Without this, Qt would abort.
void require_display(bool for_screenshots) {
  if (qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) return;
  if (for_screenshots) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    return;
  }
#ifdef Q_OS_LINUX
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
    throw std::runtime_error("there is no display. Use flopcast simulate --report, or --screenshots.");
  }
#endif
}

int run(int argc, char** argv) {
  QCommandLineParser parser;
  declare_options(parser);
  if (!parser.parse(QStringList(argv, argv + argc)))
    throw InputError("", parser.errorText().toStdString() + " See --help.");
  if (parser.isSet("help") || parser.isSet("version")) {
    const QCoreApplication names_the_program(argc, argv);
    const QString text = parser.isSet("help") ? parser.helpText() : "flopcast-gui " + qt(program_version()) + "\n";
    std::fputs(qUtf8Printable(text), stdout);
    return 0;
  }
  const QStringList files = parser.positionalArguments();
  if (files.size() > 1) throw InputError("", "give one scenario. The Compare page adds others.");
  const QSize size = size_of(parser.value("size"));
  const bool for_screenshots = parser.isSet("screenshots");
  require_display(for_screenshots);

  const QApplication application(argc, argv);
  // Qt adopts the user's locale, under which C libraries would write decimal commas into exported files.
  std::setlocale(LC_NUMERIC, "C");
  apply_theme(parser.isSet("theme") ? theme_of(parser.value("theme"))
              : for_screenshots     ? Theme::light
                                    : preferred_theme());
  MainWindow window(standard_dialogs());
  window.resize(size);
  if (!files.isEmpty()) {
    // A run that only takes pictures is not one to remember among the recent files.
    const std::string path = files.front().toStdString();
    for_screenshots ? window.draft().open_example(path) : window.draft().open(path);
    window.begin_scenario();
  }
  window.show();
  if (!for_screenshots) return QApplication::exec();

  settle(window);
  if (!window.workspace().problems().empty()) throw InputError(window.workspace().problems());
  for (const StrayKey& stray : window.draft().stray_keys())
    std::fprintf(stderr, "flopcast-gui: %s: unknown key, which the results leave out.\n", stray.key().c_str());
  save_screenshots(window, parser.value("screenshots"));
  return 0;
}

}  // namespace
}  // namespace flopcast::gui

int main(int argc, char** argv) {
  try {
    return flopcast::gui::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "flopcast-gui: %s\n", error.what());
    const bool input = dynamic_cast<const flopcast::core::InputError*>(&error) != nullptr;
    return input ? flopcast::gui::bad_input : flopcast::gui::failed;
  }
}
