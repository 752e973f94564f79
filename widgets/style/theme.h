#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

class QLabel;

namespace tilescope {

/// The colours of resources/style/themes.json.
struct Theme {
    QString name;
    QColor window, base, raised, border, text, muted, accent, error, warning, good;
    QColor keyword, type, function, string, number, comment, special;
    std::vector<QColor> tints;

    /// The colour that a source line shares with the code made from it. Neighbours differ.
    QColor tint(int line) const { return tints[static_cast<size_t>(line) % tints.size()]; }
};

const Theme& theme();
/// `light` or `dark`; anything else follows the desktop. Widgets get a palette change event.
void applyTheme(const QString& name);

QColor withAlpha(QColor colour, qreal alpha);
QFont codeFont();
/// One of resources/icons. It is drawn in a colour of whichever theme is current when it is painted.
QIcon icon(const QString& name, QColor Theme::*colour = &Theme::muted);
/// A label that never reads its text as markup, styled by its `role` in window.qss.
QLabel* plainLabel(const QString& text, const char* role = nullptr);
/// Sets a property that window.qss selects on.
void setStyleState(QWidget* widget, const char* state);

} // namespace tilescope
