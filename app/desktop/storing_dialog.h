#pragma once

#include <QDialog>
#include <QVariant>

#include <functional>

namespace tilescope {

/// A dialog whose fields are settings. It stays open if they cannot be stored.
class StoringDialog : public QDialog {
public:
    using QDialog::QDialog;
    void accept() override;

protected:
    void keep(const QString& key, const std::function<QVariant()>& value) { m_fields.insert(key, value); }
    /// Returns why, if it could not.
    virtual QString store();

private:
    QMap<QString, std::function<QVariant()>> m_fields;
};

} // namespace tilescope
