#pragma once

#include <QLocale>

namespace tilescope {

/// Translates the application, Qt's own dialogs included, for as long as `owner` lives. Without a catalogue for that
/// locale, it stays in English. The commands never call it, so what scripts read does not depend on the locale.
void useLanguage(const QLocale& locale, QObject* owner);

} // namespace tilescope
