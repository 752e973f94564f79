#include "widgets/panes/arguments_pane.h"

#include "widgets/panes/argument_field.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QListWidget>
#include <QScrollArea>

namespace tilescope {
namespace {

constexpr int callsInSight = 3;

/// What tells a call from the kernel's others.
QString distinctionOf(const Invocation& call, const KernelPlan& plan)
{
    QStringList parts;
    for (const Argument& argument : call.arguments) {
        const auto differs = [&argument](const Invocation& other) {
            const Argument* twin = findArgument(other.arguments, argument.name);
            return !twin || twin->code != argument.code;
        };
        if (std::ranges::any_of(plan.invocations, differs))
            parts.append(argument.name + '=' + QString(argument.code).remove("MockTensor"));
    }
    return parts.join(", ").left(300);
}

} // namespace

ArgumentsPane::ArgumentsPane(QWidget* parent)
    : QFrame(parent),
      m_callsTitle(plainLabel(tr("Calls found"), "title")),
      m_calls(new QListWidget),
      m_showsCode(new QCheckBox(tr("As code"))),
      m_offer(new Notice(Notice::Form::Banner)),
      m_empty(plainLabel({}, "muted")),
      m_scroller(new QScrollArea)
{
    setProperty("role", "page");
    m_calls->setObjectName("invocations");
    m_calls->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_showsCode->setToolTip(tr("Edit dtypes, flags and tensors as Python expressions"));
    m_empty->setWordWrap(true);
    m_empty->setMargin(6);
    m_scroller->setWidgetResizable(true);
    m_scroller->setFocusPolicy(Qt::NoFocus);
    m_scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroller->viewport()->setAutoFillBackground(false);
    m_scroller->setMinimumWidth(190);

    auto* heading = new QHBoxLayout;
    heading->addWidget(plainLabel(tr("Arguments"), "title"), 1);
    heading->addWidget(m_showsCode);
    heading->addSpacing(6);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_callsTitle);
    column->addWidget(m_calls);
    column->addLayout(heading);
    column->addWidget(m_offer);
    column->addWidget(m_empty);
    column->addWidget(m_scroller, 1);
    connect(m_calls, &QListWidget::currentRowChanged, this, &ArgumentsPane::invocationChosen);
    connect(m_showsCode, &QCheckBox::toggled, this, [this] { setSnapshot(m_snapshot); });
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

void ArgumentsPane::focusInEvent(QFocusEvent* /*event*/)
{
    for (QWidget* editor : m_scroller->findChildren<QWidget*>()) {
        if (editor->isVisible() && (editor->focusPolicy() & Qt::TabFocus) != 0)
            return editor->setFocus(Qt::TabFocusReason);
    }
}

void ArgumentsPane::rebuild(const QStringList& names)
{
    auto* form = new QWidget;
    auto* column = new QVBoxLayout(form);
    column->setContentsMargins(10, 2, 6, 6);
    column->setSpacing(7);
    m_names = names;
    for (ArgumentField* field : std::exchange(m_fields, {}))
        field->commitText();
    for (const QString& name : names) {
        ArgumentField* field = m_fields.emplace_back(new ArgumentField(name));
        connect(field, &ArgumentField::typed, this, [this, name, kernel = m_kernel](const QString& code) {
            emit argumentsTyped(kernel.first, kernel.second, {{name, code}});
        });
        connect(field, &ArgumentField::rangeTyped, this, std::bind_front(&ArgumentsPane::rangeTyped, this, name));
        column->addWidget(field);
    }
    column->addStretch();
    if (QWidget* old = m_scroller->takeWidget())
        old->deleteLater();
    m_scroller->setWidget(form);
    form->setAutoFillBackground(false);
}

void ArgumentsPane::showInvocations(const KernelPlan& plan)
{
    QStringList texts;
    for (const Invocation& call : plan.invocations) {
        const QString origin = !call.source.isEmpty() ? call.source
                               : call.origin == Origin::DryRun
                                   ? tr("Dry run")
                                   : tr("Line %1").arg(m_snapshot->text().lineAt(call.range.begin));
        texts.append((origin + '\n' + distinctionOf(call, plan)).trimmed());
    }
    const QSignalBlocker blocker(m_calls);
    if (m_calls->property("texts") != texts) {
        m_calls->setProperty("texts", texts);
        m_calls->clear();
        for (const QString& text : texts)
            (new QListWidgetItem(text.mid(text.section("::", 0, 0).section('\n', 0, 0).lastIndexOf('/') + 1), m_calls))
                ->setToolTip(toolTipText(text));
        m_calls->setFixedHeight(std::min(m_calls->count(), callsInSight) * std::max(m_calls->sizeHintForRow(0), 0) + 2);
    }
    m_calls->setCurrentRow(plan.invocation);
}

void ArgumentsPane::showValues(const KernelPlan& plan)
{
    for (qsizetype index = 0; index < m_names.size(); ++index) {
        const QString& name = m_names[index];
        const Argument* argument = findArgument(plan.arguments, name);
        const bool isMissing = plan.facts.missingArguments.contains(name);
        const bool isOwn = argument && argument->origin == Origin::User;
        const QString code = isOwn      ? argument->code
                             : argument ? plan.valueOf(*argument)
                                        : plan.facts.foldedArguments.value(name);
        const bool isOptional =
            std::ranges::find(plan.definition.parameters, name, &Parameter::name)->role >= Parameter::Role::Option;
        const QString origin = argument     ? shortOrigin(argument->origin)
                               : isMissing  ? tr("needed")
                               : isOptional ? tr("unset")
                                            : tr("tensor");
        const QString story = isOwn      ? tr("Set by you. Clear it to go back to the file's value")
                              : argument ? describeOrigin(*argument, m_snapshot->text())
                                         : QString();
        m_fields[index]->setValue({code, origin, (code + '\n' + story).trimmed(), isOwn, isMissing},
                                  m_showsCode->isChecked());
    }
}

void ArgumentsPane::offerValues(const KernelPlan& plan)
{
    QMap<QString, QString> offered;
    QStringList settings;
    for (const KernelState& other : m_snapshot->kernels) {
        for (const Argument& argument : other.plan->arguments) {
            const Argument* own = findArgument(plan.arguments, argument.name);
            if (argument.origin != Origin::User || !m_names.contains(argument.name) || offered.contains(argument.name)
                || (own && (own->origin == Origin::User || plan.valueOf(*own) == argument.code)))
                continue;
            offered.insert(argument.name, argument.code);
            settings.append(argument.name + '=' + argument.code);
        }
    }
    m_offer->present(offered.isEmpty() ? QString() : tr("You gave another kernel %1").arg(settings.join(", ").left(80)),
                     {{tr("Use"), [this, offered] {
                           emit argumentsTyped(QString(m_kernel.first), QString(m_kernel.second), offered);
                       }}});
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
    // What is half typed for one kernel must not go to the next.
    const auto kernel = plan ? std::pair{snapshot->path, plan->definition.name} : std::pair<QString, QString>();
    if (std::exchange(m_kernel, kernel) != kernel || names != m_names)
        rebuild(names);
    m_snapshot = snapshot;
    m_empty->setText(plan          ? tr("This kernel takes no compile-time arguments")
                     : isElsewhere ? tr("They are set in the kernel's own file")
                                   : tr("No kernel is selected"));
    m_empty->setVisible(names.isEmpty());
    m_showsCode->setVisible(!names.isEmpty());
    for (QWidget* part : std::initializer_list<QWidget*>{m_callsTitle, m_calls})
        part->setVisible(plan && !plan->invocations.empty());
    if (!plan)
        return m_offer->present({});
    showInvocations(*plan);
    showValues(*plan);
    offerValues(*plan);
}

} // namespace tilescope
