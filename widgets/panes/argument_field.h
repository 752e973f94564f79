#pragma once

#include "analysis/ide/argument_form.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QToolButton;

namespace tilescope {

/// One parameter: its name and origin, and below them an editor that suits its value.
class ArgumentField : public QWidget {
    Q_OBJECT

public:
    struct Value {
        QString code;
        QString origin; ///< In a word or two.
        QString toolTip;
        bool isOwn = false;
        bool isMissing = false;
    };

    explicit ArgumentField(const QString& name);

    /// What the user is still typing is left alone.
    void setValue(const Value& value, bool showsCode);
    /// As Enter does.
    void commitText();

signals:
    /// Empty code hands the argument back to the file.
    void typed(const QString& code);
    void rangeTyped(const QString& values);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    Value m_value;
    bool m_showsCode = false;
    ArgumentForm m_form;
    QLabel* m_origin;
    QToolButton* m_reset;
    QLineEdit* m_text; ///< The code, or a tensor's shape.
    QComboBox* m_dtype;
    QCheckBox* m_flag;
};

} // namespace tilescope
