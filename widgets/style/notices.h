#pragma once

#include <QFrame>

#include <functional>

class QBoxLayout;
class QLabel;

namespace tilescope {

struct Choice {
    QString text;
    std::function<void()> act;
};

/// A message with buttons, which does not block the window.
class Notice : public QFrame {
    Q_OBJECT

public:
    enum class Form {
        Banner, ///< A strip above some content. It is hidden while it has no text.
        Page,   ///< In place of content that is not there.
    };

    explicit Notice(Form form, QWidget* parent = nullptr);

    void present(const QString& text, const std::vector<Choice>& choices = {});
    QString text() const;

private:
    Form m_form;
    QLabel* m_label;
    QBoxLayout* m_buttons;
    std::vector<Choice> m_choices;
};

/// Text that is safe to give to a tool tip, which would otherwise guess whether it is markup.
QString toolTipText(const QString& plain);

} // namespace tilescope
