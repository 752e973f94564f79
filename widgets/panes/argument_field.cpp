#include "widgets/panes/argument_field.h"

#include "analysis/arguments/space.h"
#include "analysis/base/dtype.h"
#include "analysis/syntax/tree.h"
#include "widgets/style/caption.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QToolButton>
#include <QWheelEvent>

namespace tilescope {
namespace {

/// Scrolling the pane must not change what passes under the pointer.
class SteadyComboBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

ArgumentField::ArgumentField(const QString& name)
    : m_origin(plainLabel({}, "muted")),
      m_reset(new QToolButton),
      m_text(new QLineEdit),
      m_dtype(new SteadyComboBox),
      m_flag(new QCheckBox)
{
    auto* label = new Caption;
    label->setText(name);
    m_reset->setIcon(icon("close"));
    m_reset->setFixedSize(18, 18);
    m_reset->setFocusPolicy(Qt::NoFocus);
    m_reset->setToolTip(tr("Go back to the value that was found"));
    m_dtype->addItems(dtypeNames());
    m_dtype->setFocusPolicy(Qt::StrongFocus);
    m_dtype->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_dtype->setMinimumContentsLength(5);
    m_dtype->view()->setMinimumWidth(180);
    auto* heading = new QHBoxLayout;
    heading->addWidget(label, 1);
    heading->addWidget(m_origin);
    heading->addWidget(m_reset);
    auto* editors = new QHBoxLayout;
    for (QWidget* editor : std::initializer_list<QWidget*>{m_text, m_dtype, m_flag}) {
        editor->setObjectName(name);
        editor->setAccessibleName(name);
        editors->addWidget(editor, editor == m_text ? 1 : 0);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(heading);
    column->addLayout(editors);

    connect(m_reset, &QToolButton::clicked, this, [this] { emit typed({}); });
    connect(m_text, &QLineEdit::editingFinished, this, &ArgumentField::commitText);
    connect(m_dtype, &QComboBox::textActivated, this, [this](const QString& dtype) {
        m_form.dtype = dtype;
        emit typed(m_form.code());
    });
    connect(m_flag, &QCheckBox::clicked, this, [this](bool isOn) {
        m_form.isOn = isOn;
        emit typed(m_form.code());
    });
}

void ArgumentField::commitText()
{
    if (!m_text->isModified())
        return;
    m_form.shape = m_text->text().trimmed();
    const QString code =
        m_form.sort == ArgumentForm::Sort::Tensor && !m_form.shape.isEmpty() ? m_form.code() : m_form.shape;
    // Where the value is a tuple, its brackets may be left out.
    const bool isTuple = m_value.code.startsWith('(') && !code.startsWith('(');
    if (const auto axes = parseAxes("x=" + code).axes; !isTuple && axes.size() == 1 && axes.front().values.size() > 1) {
        m_text->setModified(false);
        setValue(Value(m_value), m_showsCode);
        emit rangeTyped(code);
        return;
    }
    if (!code.isEmpty() && !Tree::ofExpression(code)) {
        setStyleState(m_text, "wrong");
        m_origin->setText(tr("not valid Python"));
        return;
    }
    m_text->setModified(false);
    emit typed(code);
}

void ArgumentField::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape && m_text->isModified()) {
        m_text->setModified(false);
        setValue(Value(m_value), m_showsCode);
    }
    event->ignore();
}

void ArgumentField::setValue(const Value& value, bool showsCode)
{
    using enum ArgumentForm::Sort;
    m_value = value;
    m_showsCode = showsCode;
    if (m_text->isModified() || m_dtype->view()->isVisible())
        return;
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    m_form = showsCode ? ArgumentForm() : ArgumentForm::of(value.code);
    if (const QString text = m_form.sort == Tensor ? m_form.shape : value.code; m_text->text() != text) {
        m_text->setText(text);
        m_text->setCursorPosition(0);
    }
    if (!m_form.dtype.isEmpty() && m_dtype->findText(m_form.dtype) < 0)
        m_dtype->addItem(m_form.dtype);
    m_dtype->setCurrentText(m_form.dtype);
    m_flag->setChecked(m_form.isOn);
    m_flag->setText(m_form.sort == Flag ? value.code : QString());
    m_text->setVisible(m_form.sort == Code || m_form.sort == Tensor);
    m_dtype->setVisible(m_form.sort == Dtype || m_form.sort == Tensor);
    m_flag->setVisible(m_form.sort == Flag);
    if (hadFocus && !isAncestorOf(QApplication::focusWidget()))
        (m_form.sort == Flag    ? static_cast<QWidget*>(m_flag)
         : m_form.sort == Dtype ? static_cast<QWidget*>(m_dtype)
                                : m_text)
            ->setFocus();

    m_origin->setText(value.origin);
    m_reset->setVisible(value.isOwn);
    setToolTip(toolTipText(value.toolTip));
    setStyleState(m_text, value.isOwn ? "own" : value.isMissing ? "missing" : "");
}

} // namespace tilescope
