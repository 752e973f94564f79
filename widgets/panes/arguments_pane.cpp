#include "widgets/panes/arguments_pane.h"

#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>

namespace tilescope {

ArgumentsPane::ArgumentsPane(QWidget* parent)
    : QFrame(parent), m_invocations(new QComboBox), m_empty(plainLabel({}, "muted")), m_scroller(new QScrollArea)
{
    setProperty("role", "page");
    m_invocations->setObjectName("invocations");
    m_invocations->setToolTip(tr("The ways in which this kernel is called"));
    m_invocations->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_empty->setWordWrap(true);
    m_scroller->setWidgetResizable(true);
    m_scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroller->viewport()->setAutoFillBackground(false);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(10, 8, 6, 0);
    column->addWidget(m_invocations);
    column->addWidget(m_empty);
    column->addWidget(m_scroller, 1);
    connect(m_invocations, &QComboBox::activated, this, &ArgumentsPane::invocationChosen);
    setSnapshot(nullptr);
}

QString ArgumentsPane::shortOrigin(Origin origin)
{
    switch (origin) {
    case Origin::User:
        return tr("yours");
    case Origin::Directive:
        return tr("directive");
    case Origin::DryRun:
        return tr("dry run");
    case Origin::CallSite:
        return tr("call");
    case Origin::Autotune:
        return tr("autotune");
    default:
        return tr("default");
    }
}

void ArgumentsPane::rebuild(const QStringList& names)
{
    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins(0, 0, 2, 6);
    grid->setVerticalSpacing(3);
    m_rows.clear();
    for (const QString& name : names) {
        const Row row{name, new QLineEdit, plainLabel({}, "muted")};
        QLabel* label = plainLabel(fontMetrics().elidedText(name, Qt::ElideMiddle, 96));
        label->setToolTip(toolTipText(name));
        row.value->setObjectName(name);
        row.value->setAccessibleName(name);
        row.value->setMinimumWidth(fontMetrics().horizontalAdvance("000000") + 4);
        row.origin->setMinimumWidth(fontMetrics().horizontalAdvance(shortOrigin(Origin::Directive)) + 2);
        connect(row.value, &QLineEdit::editingFinished, this, [this, row] { commit(row.name, row.value); });
        const int at = static_cast<int>(m_rows.size());
        grid->addWidget(label, at, 0);
        grid->addWidget(row.value, at, 1);
        grid->addWidget(row.origin, at, 2);
        m_rows.push_back(row);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    if (QWidget* old = m_scroller->takeWidget())
        old->deleteLater();
    m_scroller->setWidget(form);
    form->setAutoFillBackground(false);
    m_scroller->setMinimumWidth(form->minimumSizeHint().width());
}

void ArgumentsPane::commit(const QString& name, QLineEdit* field)
{
    if (!field->isModified())
        return;
    const Setting setting{name, field->text().trimmed(), {}, {}};
    if (!setting.value.isEmpty() && !Tree::ofExpression(setting.value)) {
        setStyleState(field, "wrong");
        field->setToolTip(tr("This is not a Python expression"));
        return;
    }
    field->setModified(false);
    emit argumentTyped(name, setting.value);
}

void ArgumentsPane::showInvocations(const Snapshot& snapshot, const KernelPlan& plan)
{
    // A call is told apart by the arguments in which it differs from some other.
    const auto differs = [&plan](const Argument& argument) {
        return std::ranges::any_of(plan.invocations, [&argument](const Invocation& other) {
            const Argument* twin = findArgument(other.arguments, argument.name);
            return !twin || twin->code != argument.code;
        });
    };
    m_invocations->clear();
    for (const Invocation& invocation : plan.invocations) {
        QStringList parts{invocation.origin == Origin::DryRun
                              ? tr("Dry run")
                              : tr("Line %1").arg(snapshot.text().lineAt(invocation.range.begin))};
        for (const Argument& argument : invocation.arguments) {
            if (differs(argument))
                parts.append(argument.name + '=' + argument.code);
        }
        m_invocations->addItem(parts.join("  ").left(120));
    }
    m_invocations->setCurrentIndex(plan.invocation);
    m_invocations->view()->setMinimumWidth(m_invocations->view()->sizeHintForColumn(0));
}

void ArgumentsPane::setSnapshot(const SnapshotPtr& snapshot)
{
    const bool isElsewhere = snapshot && snapshot->isVisitor(snapshot->shown());
    const KernelPlan* plan = snapshot && snapshot->selected() && !isElsewhere ? snapshot->selected()->plan : nullptr;
    QStringList names;
    for (const Parameter& parameter : plan ? plan->definition.parameters : std::vector<Parameter>()) {
        if ((parameter.role != Parameter::Role::RunTime && parameter.role != Parameter::Role::Unused)
            || findArgument(plan->arguments, parameter.name))
            names.append(parameter.name);
    }
    if (!std::ranges::equal(names, m_rows, {}, {}, &Row::name))
        rebuild(names);
    m_empty->setText(plan          ? tr("This kernel takes no compile-time arguments")
                     : isElsewhere ? tr("They are set in the kernel's own file")
                                   : tr("No kernel is selected"));
    m_empty->setVisible(names.isEmpty());
    m_invocations->setVisible(plan && plan->invocations.size() > 1);
    if (!plan)
        return;
    if (!m_invocations->view()->isVisible())
        showInvocations(*snapshot, *plan);

    for (const Row& row : m_rows) {
        if (row.value->isModified())
            continue;
        const Argument* argument = findArgument(plan->arguments, row.name);
        const bool isMissing = plan->facts.missingArguments.contains(row.name);
        const bool isOwn = argument && argument->origin == Origin::User;
        const QString value = isOwn      ? argument->code
                              : argument ? plan->valueOf(*argument)
                                         : plan->facts.foldedArguments.value(row.name);
        if (row.value->text() != value) {
            row.value->setText(value);
            row.value->setCursorPosition(0);
        }
        const QString origin = argument ? describeOrigin(*argument, snapshot->text()) : QString();
        const bool isOptional =
            std::ranges::find(plan->definition.parameters, row.name, &Parameter::name)->role >= Parameter::Role::Option;
        row.origin->setText(argument     ? shortOrigin(argument->origin)
                            : isMissing  ? tr("needed")
                            : isOptional ? tr("unset")
                                         : tr("tensor"));
        row.value->setToolTip(toolTipText(isOwn ? tr("Set by you. Clear it to go back to the file's value")
                                                : (value + '\n' + origin).trimmed()));
        setStyleState(row.value, isOwn ? "own" : isMissing ? "missing" : "");
    }
}

} // namespace tilescope
