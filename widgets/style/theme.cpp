#include "widgets/style/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QPainter>
#include <QStyle>
#include <QSvgRenderer>

namespace tilescope {
namespace {

Theme& currentTheme()
{
    static Theme current;
    return current;
}

QByteArray readResource(const QString& name)
{
    QFile file(":/tilescope/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette paletteOf(const Theme& colours)
{
    QPalette palette(colours.window, colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, withAlpha(colours.muted, 0.7));
    }
    palette.setColor(QPalette::Base, colours.base);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::ToolTipBase, colours.base);
    palette.setColor(QPalette::Button, colours.base);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    palette.setColor(QPalette::Highlight, colours.accent);
    palette.setColor(QPalette::HighlightedText, colours.base);
    palette.setColor(QPalette::Link, colours.accent);
    return palette;
}

class ThemedIcon : public QIconEngine {
public:
    ThemedIcon(const QString& name, QColor Theme::*colour)
        : m_svg(readResource("icons/" + name + ".svg")), m_colour(colour)
    {
    }

    QIconEngine* clone() const override { return new ThemedIcon(*this); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        painter->save();
        painter->setOpacity(mode == QIcon::Disabled ? 0.4 : 1);
        QSvgRenderer(QByteArray(m_svg).replace("currentColor", (theme().*m_colour).name().toLatin1()))
            .render(painter, rect);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

private:
    QByteArray m_svg;
    QColor Theme::*m_colour;
};

} // namespace

const Theme& theme()
{
    if (currentTheme().name.isEmpty())
        applyTheme({});
    return currentTheme();
}

void applyTheme(const QString& name)
{
    static const bool desktopIsDark = QApplication::palette().window().color().lightness() < 128;
    const QString chosen = name == "light" || name == "dark" ? name : desktopIsDark ? "dark" : "light";
    if (currentTheme().name == chosen)
        return;
    const bool isFirst = currentTheme().name.isEmpty();

    const QJsonObject colours = QJsonDocument::fromJson(readResource("style/themes.json"))[chosen].toObject();
    const auto get = [&colours](const char* key) { return QColor(colours[key].toString()); };
    Theme& current = currentTheme();
    current = {chosen,
               get("window"),
               get("base"),
               get("raised"),
               get("border"),
               get("text"),
               get("muted"),
               get("accent"),
               get("error"),
               get("warning"),
               get("good"),
               get("keyword"),
               get("type"),
               get("function"),
               get("string"),
               get("number"),
               get("comment"),
               get("special"),
               {}};
    for (const QJsonValue tint : colours["tints"].toArray())
        current.tints.emplace_back(tint.toString());

    QString sheet = QString::fromUtf8(readResource("style/window.qss"));
    for (const QString& key : colours.keys())
        sheet.replace('@' + key, colours[key].toString());
    if (isFirst)
        QApplication::setStyle("Fusion");
    QApplication::setPalette(paletteOf(current));
    qApp->setStyleSheet(sheet);
}

QColor withAlpha(QColor colour, qreal alpha)
{
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

QFont codeFont()
{
    static const QFont font = [] {
        QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
        if (!QFontInfo(fixed).fixedPitch())
            fixed = QFont("DejaVu Sans Mono");
        fixed.setStyleHint(QFont::Monospace);
        fixed.setPointSize(10);
        return fixed;
    }();
    return font;
}

QIcon icon(const QString& name, QColor Theme::*colour)
{
    return QIcon(new ThemedIcon(name, colour));
}

QLabel* plainLabel(const QString& text, const char* role)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    return label;
}

void setStyleState(QWidget* widget, const char* state)
{
    if (widget->property("state").toString() != QLatin1String(state)) {
        widget->setProperty("state", state);
        widget->style()->polish(widget);
    }
}

} // namespace tilescope
