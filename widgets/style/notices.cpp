#include "widgets/style/notices.h"

#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace tilescope {

Notice::Notice(Form form, QWidget* parent)
    : QFrame(parent),
      m_form(form),
      m_label(plainLabel({}, form == Form::Page ? "muted" : nullptr)),
      m_buttons(new QHBoxLayout)
{
    m_label->setWordWrap(true);
    m_label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_label->setMinimumWidth(1);
    setProperty("role", form == Form::Page ? "page" : "banner");
    auto* layout = new QBoxLayout(form == Form::Page ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight, this);
    if (form == Form::Page) {
        m_label->setAlignment(Qt::AlignCenter);
        m_buttons->setAlignment(Qt::AlignCenter);
        layout->setContentsMargins(28, 8, 28, 8);
        layout->addStretch();
        layout->addWidget(m_label);
        layout->addLayout(m_buttons);
        layout->addStretch();
    } else {
        layout->setContentsMargins(10, 5, 8, 5);
        layout->addWidget(m_label, 1);
        layout->addLayout(m_buttons);
        hide();
    }
}

void Notice::present(const QString& text, const std::vector<Choice>& choices)
{
    m_label->setText(text);
    if (m_form == Form::Banner)
        setVisible(!text.isEmpty());
    const bool hasSameButtons = std::ranges::equal(choices, m_choices, {}, &Choice::text, &Choice::text);
    m_choices = choices;
    if (hasSameButtons)
        return;
    while (const std::unique_ptr<QLayoutItem> item{m_buttons->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (size_t i = 0; i < choices.size(); ++i) {
        auto* button = new QPushButton(QString(choices[i].text).replace('&', "&&"));
        connect(button, &QPushButton::clicked, this, [this, i] { Choice(m_choices[i]).act(); });
        m_buttons->addWidget(button);
    }
}

QString Notice::text() const
{
    return m_label->text();
}

QString toolTipText(const QString& plain)
{
    return plain.isEmpty() ? plain : "<p style='white-space:pre-wrap'>" + plain.toHtmlEscaped() + "</p>";
}

} // namespace tilescope
