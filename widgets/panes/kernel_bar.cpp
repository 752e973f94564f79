#include "widgets/panes/kernel_bar.h"

#include "analysis/ide/explanations.h"
#include "analysis/ide/kernel_summary.h"
#include "widgets/style/caption.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>

namespace tilescope {

KernelBar::KernelBar(const QList<QAction*>& commands, QAction* cancel, QWidget* parent)
    : QToolBar(tr("Kernel"), parent),
      m_kernels(new QComboBox),
      m_targets(new QComboBox),
      m_targetOrigin(plainLabel({}, "muted")),
      m_status(new Caption("muted")),
      m_progress(new QProgressBar)
{
    setObjectName("kernelBar");
    setMovable(false);
    setContentsMargins(4, 0, 6, 0);
    setIconSize({16, 16});
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toggleViewAction()->setVisible(false);

    m_kernels->setObjectName("kernels");
    m_kernels->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_kernels->setMinimumWidth(150);
    m_kernels->setMaximumWidth(250);
    m_targets->setObjectName("targets");
    m_targets->setEditable(true);
    m_targets->setCompleter(nullptr);
    m_targets->setInsertPolicy(QComboBox::NoInsert);
    m_targets->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_targets->setMinimumContentsLength(10);
    m_targets->setMaxVisibleItems(30);
    m_targets->addItem(tr("As the file says"), QString());
    for (const Architecture& architecture : architectures()) {
        QStringList models;
        for (const Gpu& gpu : gpus())
            models += gpu.architecture == &architecture && models.size() < 3 ? QStringList{gpu.name} : QStringList();
        m_targets->addItem(architecture.fullName() + "   " + models.join(", "), architecture.fullName());
    }
    for (const TargetKind& kind : targetKinds()) {
        if (kind.name != "cuda" && kind.name != "hip")
            m_targets->addItem(kind.name, kind.name);
    }
    m_targets->view()->setMinimumWidth(280);
    m_status->setObjectName("status");
    m_status->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(70);

    addWidget(plainLabel(tr("Kernel"), "muted"));
    addWidget(m_kernels);
    addWidget(plainLabel(' ' + tr("Target"), "muted"));
    addWidget(m_targets);
    addWidget(m_targetOrigin);
    addSeparator();
    addActions(commands);
    // A tool bar folds away what it cannot give its full width, unless a layout stands between.
    auto* room = new QWidget;
    room->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(room);
    row->setContentsMargins({});
    row->addWidget(m_status);
    addWidget(room);
    m_whileBusy = {addWidget(m_progress), addAction(cancel->icon(), cancel->iconText(), cancel, &QAction::trigger)};

    connect(m_kernels, &QComboBox::textActivated, this, &KernelBar::kernelChosen);
    connect(m_targets, &QComboBox::activated, this,
            [this](int index) { chooseTarget(m_targets->itemData(index).toString()); });
    connect(m_targets->lineEdit(), &QLineEdit::editingFinished, this, [this] {
        if (m_targets->lineEdit()->isModified())
            chooseTarget(m_targets->currentText().trimmed());
    });
    setSnapshot(nullptr);
}

void KernelBar::chooseTarget(const QString& text)
{
    m_targets->lineEdit()->setModified(false);
    const ParsedTarget parsed = text.isEmpty() ? ParsedTarget() : parseTarget(text);
    if (parsed.error.isEmpty())
        emit targetChosen(text.isEmpty() ? std::nullopt : std::optional(parsed.target));
    else
        emit targetRejected(parsed.error);
}

void KernelBar::setSnapshot(const SnapshotPtr& snapshot)
{
    const KernelState* selected = snapshot ? snapshot->selected() : nullptr;
    QStringList names;
    for (const KernelState& kernel : snapshot ? snapshot->kernels : std::vector<KernelState>())
        names.append(kernel.plan->definition.name);
    const bool showsVisitor = snapshot && snapshot->isVisitor(snapshot->shown());
    if (showsVisitor)
        names.append(
            tr("%1, in %2")
                .arg(snapshot->shown()->plan->definition.name, snapshot->visitor->home->path.section('/', -1)));
    if (m_kernels->property("names").toStringList() != names) {
        m_kernels->setProperty("names", names);
        m_kernels->clear();
        m_kernels->addItems(names);
        m_kernels->view()->setMinimumWidth(m_kernels->view()->sizeHintForColumn(0));
    }
    m_kernels->setCurrentIndex(showsVisitor ? m_kernels->count() - 1 : snapshot ? snapshot->analysis->selected() : -1);
    m_kernels->setEnabled(selected != nullptr);
    m_targets->setEnabled(selected && !showsVisitor);
    showKernel(showsVisitor ? snapshot->visitor->home.get() : snapshot.get(),
               showsVisitor ? snapshot->visitor->atHome : selected);
}

void KernelBar::showKernel(const Snapshot* snapshot, const KernelState* selected)
{
    if (!m_targets->lineEdit()->isModified() && !m_targets->view()->isVisible()) {
        const QString name = selected ? selected->plan->target.target.shortName() : QString();
        m_targets->setCurrentIndex(snapshot && snapshot->options.target ? m_targets->findData(name) : 0);
        m_targets->setEditText(name);
    }
    const TargetChoice* choice = selected ? &selected->plan->target : nullptr;
    const QString origin =
        choice ? describeOrigin(choice->origin, snapshot->text().lineAt(choice->range.begin)) : QString();
    m_targetOrigin->setText(choice && choice->origin == Origin::Assumed ? tr("assumed: no GPU here") : origin);
    m_targetOrigin->setToolTip(toolTipText(origin));
    showProgress(snapshot, selected);
}

void KernelBar::showProgress(const Snapshot* snapshot, const KernelState* kernel)
{
    const bool isDryRunning = snapshot && snapshot->isDryRunning;
    const bool isBusy = kernel && kernel->isBusy();
    for (QAction* action : m_whileBusy)
        action->setVisible(isBusy || isDryRunning);
    if (const QString timed = kernel ? snapshot->path + kernel->plan->definition.name : QString();
        std::exchange(m_timed, timed) != timed) {
        m_clock.invalidate();
        m_duration.clear();
    }
    if (isBusy && (kernel->progress == Progress::Waiting || !m_clock.isValid())) {
        m_clock.start();
    } else if (!isBusy && m_clock.isValid()) {
        m_duration = QString::number(static_cast<double>(m_clock.elapsed()) / 1000, 'f', 1);
        m_clock.invalidate();
    }

    QString status;
    if (isDryRunning) {
        status = tr("Dry run");
        m_progress->setRange(0, 0);
    } else if (isBusy) {
        status = describeProgress(*kernel);
        m_progress->setRange(0, static_cast<int>(kernel->wanted) + 1);
        m_progress->setValue(1 + static_cast<int>(kernel->current ? kernel->current->stage : Stage::None));
    } else if (kernel && statusName(*kernel) == "compiled") {
        status = kernel->current->isFromCache ? tr("Compiled earlier")
                 : m_duration.isEmpty()       ? tr("Compiled")
                                              : tr("Compiled in %1 s").arg(m_duration);
    } else if (kernel) {
        status = kernel->progress == Progress::Cancelled ? tr("Cancelled")
                 : statusName(*kernel) == "partial"      ? tr("Partly compiled")
                                                         : tr("Not compiled");
    }
    m_status->setText(status);
    m_status->setToolTip(
        toolTipText(kernel ? whyMissing(*snapshot, kernel, kernel->wanted == Stage::None ? Stage::Sass : kernel->wanted)
                           : QString()));
}

} // namespace tilescope
