#include "widgets/run/run_pane.h"

#include "debugger/launch/run.h"
#include "widgets/run/timeline_view.h"
#include "widgets/style/caption.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileInfo>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolButton>

namespace tilescope {

RunPane::RunPane(const QList<QAction*>& controls, QWidget* parent)
    : QFrame(parent),
      m_blocks(new QLineEdit),
      m_measures(new QComboBox),
      m_progress(new QProgressBar),
      m_status(new Caption("muted")),
      m_output(new QPlainTextEdit),
      m_stamped(new QComboBox),
      m_timeline(new TimelineView)
{
    setProperty("role", "page");
    setFocusProxy(m_output);
    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(6, 4, 6, 2);
    heading->setSpacing(8);
    for (QAction* action : controls) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button->setPopupMode(QToolButton::InstantPopup);
        heading->addWidget(button);
    }
    m_blocks->setPlaceholderText(tr("All blocks"));
    m_blocks->setToolTip(
        tr("The blocks of each launch to simulate, such as 0,4-7. A run of only some is never a pass"));
    m_blocks->setFixedWidth(fontMetrics().averageCharWidth() * 14);
    offerMeasures({.gpu = {}, .grid = {}});
    m_measures->setToolTip(tr("What the heat bar beside the code shows"));
    m_measures->setAccessibleName(m_measures->toolTip());
    connect(m_measures, &QComboBox::currentIndexChanged, this, &RunPane::measureChosen);
    m_progress->setFixedSize(80, 8);
    m_progress->setTextVisible(false);
    m_progress->hide();
    heading->addWidget(m_blocks);
    heading->addWidget(m_measures);
    heading->addWidget(m_stamped);
    heading->addWidget(m_progress);
    heading->addWidget(m_status, 1);

    m_output->setFont(codeFont());
    m_output->setFrameShape(QFrame::NoFrame);
    m_output->setReadOnly(true);
    m_output->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_output->setMaximumBlockCount(20'000);
    m_output->setPlaceholderText(
        tr("Run the file on the simulator, with no GPU, to find races, hangs and bad addresses."));
    m_output->installEventFilter(this);
    m_output->viewport()->installEventFilter(this);
    m_stamped->setToolTip(tr("The kernel whose timeline is shown"));
    m_stamped->setAccessibleName(m_stamped->toolTip());
    m_stamped->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_stamped->hide();
    m_timeline->hide();
    connect(m_stamped, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_timeline->setVisible(index >= 0);
        m_timeline->setStamps(index >= 0 ? m_stamps[index] : gpu::Stamps());
    });
    connect(m_timeline, &TimelineView::placeChosen, this, &RunPane::placeChosen);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(m_timeline);
    column->addWidget(m_output, 1);
}

QString RunPane::blocks() const
{
    return m_blocks->text();
}

std::optional<Measure> RunPane::measure() const
{
    const QVariant chosen = m_measures->currentData();
    return chosen.isValid() ? std::optional(static_cast<Measure>(chosen.toInt())) : std::nullopt;
}

void RunPane::offerMeasures(const simulation::Counts& counts)
{
    const QSignalBlocker blocker(m_measures);
    const bool isSameKind =
        m_measures->count() > 0 && m_measures->itemData(0) == static_cast<int>(counts.measures.front());
    const QString chosen = m_measures->currentText();
    m_measures->clear();
    for (const Measure measure : counts.measures)
        m_measures->addItem(measureTitle(measure), static_cast<int>(measure));
    m_measures->addItem(tr("No heat bar"));
    m_measures->setCurrentIndex(isSameKind ? std::max(m_measures->findText(chosen), 0) : 0);
}

void RunPane::begin(const QString& title, const QString& folder, bool isProfile)
{
    m_folder = folder;
    m_output->setLineWrapMode(isProfile ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth);
    m_output->setPlainText(title + '\n');
    m_stamped->clear();
    m_stamped->hide();
    m_stamps.clear();
}

void RunPane::showReport(const RunReport& report, bool isProfile)
{
    const auto nameOf = [this](const QString& path) {
        return path.startsWith(m_folder + '/') ? path.mid(m_folder.size() + 1) : path;
    };
    print('\n' + (isProfile || !report.isSimulated ? report.profileText(nameOf) : QString()) + report.toText(nameOf));
    for (const RunReport::Launch& launch : report.launches) {
        if (const gpu::Stamps* stamps = launch.stamps()) {
            m_stamps.push_back(*stamps);
            m_stamped->addItem(launch.kernel);
        }
    }
    m_stamped->setVisible(m_stamped->count() > 1);
    if (!report.countedFiles.empty())
        offerMeasures(*report.countedFiles.front().launches.front().counts);
}

void RunPane::present(const RunReport& report, const QString& title, const QString& folder)
{
    begin(title, folder, true);
    showReport(report, true);
    m_progress->hide();
    m_status->setText(report.summary());
}

void RunPane::follow(Run& run, const QString& command, const QString& folder, bool isProfile)
{
    begin(command, folder, isProfile);
    showProgress(run);
    connect(&run, &Run::printed, this, &RunPane::print);
    connect(&run, &Run::progressed, this, [this, &run] { showProgress(run); });
    connect(&run, &Run::ended, this, [this, &run, isProfile] {
        showReport(run.report(), isProfile);
        showProgress(run);
    });
}

void RunPane::print(const QString& text)
{
    constexpr qsizetype mostAtOnce = 200'000;
    QScrollBar* bar = m_output->verticalScrollBar();
    const bool follows = bar->value() == bar->maximum();
    QTextCursor end(m_output->document());
    end.movePosition(QTextCursor::End);
    end.insertText(text.right(mostAtOnce));
    if (follows)
        bar->setValue(bar->maximum());
}

void RunPane::showProgress(const Run& run)
{
    const auto& launch = run.running();
    m_progress->setVisible(!run.hasEnded());
    m_progress->setRange(0, launch ? 1000 : 0);
    if (launch)
        m_progress->setValue(static_cast<int>(1000 * launch->blocksRun / std::max<qint64>(launch->blocks, 1)));
    m_status->setText(run.hasEnded()              ? run.report().summary()
                      : !run.report().isSimulated ? tr("Running")
                      : !launch                   ? tr("Running. Launches so far: %1").arg(run.launchCount())
                      : isTooLarge(*launch)
                          ? tr("%1. Use smaller sizes, or choose a few blocks").arg(describeRunning(*launch))
                          : describeRunning(*launch));
}

bool RunPane::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const bool isEnter = event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Return;
    if (isEnter || (event->type() == QEvent::MouseButtonRelease && !m_output->textCursor().hasSelection()))
        chooseLine();
    return false;
}

void RunPane::chooseLine()
{
    // Ours and pytest's, or a traceback's.
    static const QRegularExpression pattern(R"re(^\s*(?|File "(.+)", line (\d+)|(.+?):(\d+):))re");
    const auto match = pattern.match(m_output->textCursor().block().text());
    if (const QFileInfo file(QDir(m_folder), match.captured(1)); match.hasMatch() && file.isFile())
        emit placeChosen({QDir::cleanPath(file.absoluteFilePath()), match.captured(2).toInt()});
}

} // namespace tilescope
