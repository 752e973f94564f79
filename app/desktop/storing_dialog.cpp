#include "app/desktop/storing_dialog.h"

#include "analysis/runtime/storage/storage.h"
#include "widgets/style/notices.h"

#include <QMessageBox>

namespace tilescope {

void StoringDialog::accept()
{
    if (const QString error = store(); error.isEmpty())
        QDialog::accept();
    else
        QMessageBox::warning(this, windowTitle(), toolTipText(error));
}

QString StoringDialog::store()
{
    QVariantMap values;
    for (const auto& [key, value] : m_fields.asKeyValueRange())
        values.insert(key, value());
    return Settings::store(values);
}

} // namespace tilescope
