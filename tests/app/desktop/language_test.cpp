#include "app/desktop/debug_dialog.h"
#include "app/desktop/language.h"
#include "tests/app/desktop/window_fixture.h"

#include <QDockWidget>
#include <QRegularExpression>

namespace tilescope::test {

/// tests/translations checks the catalogue. This finds text that never went through `tr`.
class LanguageTest : public QObject {
    Q_OBJECT

    static QStringList textsOf(const QWidget& top)
    {
        QStringList texts;
        for (const QObject* child : top.findChildren<QObject*>()) {
            if (child->objectName().startsWith("qt_") || child->objectName().startsWith("Scroll")) // Qt's own
                continue;
            for (const char* property : {"text", "placeholderText", "toolTip", "windowTitle", "accessibleName"})
                texts.append(child->property(property).toString());
        }
        texts.removeDuplicates();
        return texts;
    }

    static QStringList panesOf(const QWidget& window)
    {
        QStringList names;
        for (const QDockWidget* pane : window.findChildren<QDockWidget*>())
            names.append(pane->objectName());
        return names;
    }

private slots:
    void noSentenceStaysInEnglish()
    {
        const QString file = sourcePath("examples/gemm.py");
        const QStringList panes = panesOf(Window(file, {}));
        QObject owner;
        useLanguage(QLocale("zh_CN"), &owner);
        Window window(file, {"--trusted", "--target", "sm_80"});
        QVERIFY(window.settle());
        QCOMPARE(panesOf(window), panes); // a stored layout opens in either language

        DebugDialog dialog(file, {}, nullptr);
        QStringList texts = textsOf(window) + textsOf(dialog);
        QVERIFY(texts.contains("文件(&F)") && texts.size() > 100);
        texts.removeIf([](const QString& text) { return text.contains(QRegularExpression("\\p{Han}")); });
        QCOMPARE(texts.filter(QRegularExpression("[A-Za-z]{2} [a-z]{2}|^&?[A-Z][a-z]{2,}$")).join('\n'), "");
    }

    void otherLocalesGetEnglish()
    {
        for (const char* name : {"en_US", "de_DE", "zh_TW", "C"}) {
            QObject owner;
            useLanguage(QLocale(name), &owner);
            QCOMPARE(MainWindow::tr("&File"), "&File");
        }
    }
};

TILESCOPE_TEST(LanguageTest)

} // namespace tilescope::test

#include "language_test.moc"
