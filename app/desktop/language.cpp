#include "app/desktop/language.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QTranslator>

namespace tilescope {

void useLanguage(const QLocale& locale, QObject* owner)
{
    // The first of the user's languages that we have decides, and English is one of them.
    for (const QString& name : locale.uiLanguages()) {
        const QLocale wanted(name);
        if (wanted.language() == QLocale::English || wanted.language() == QLocale::C)
            return;
        if (wanted.script() != QLocale::SimplifiedHanScript)
            continue;
        for (const QString& catalogue :
             QStringList{QLibraryInfo::path(QLibraryInfo::TranslationsPath) + "/qtbase_zh_CN",
                         ":/tilescope/translations/tilescope_zh_CN"}) {
            if (auto* translator = new QTranslator(owner); translator->load(catalogue))
                QCoreApplication::installTranslator(translator);
        }
        return;
    }
}

} // namespace tilescope
