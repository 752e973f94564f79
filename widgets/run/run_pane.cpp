#include "widgets/run/run_pane.h"

#include "debugger/launch/run.h"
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
      m_output(new QPlainTextEdit)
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
        heading->addWidget(button);
    }
    m_blocks->setPlaceholderText(tr("All blocks"));
    m_blocks->setToolTip(tr("The blocks of each launch to run, such as 0,4-7. A run of only some is never a pass"));
    m_blocks->setFixedWidth(fontMetrics().averageCharWidth() * 14);
    for (size_t index = 0; index < measureKeys.size(); ++index)
        m_measures->addItem(measureTitle(static_cast<Measure>(index)));
    m_measures->addItem(tr("No heat bar"));
    m_measures->setToolTip(tr("What the heat bar beside the code shows"));
    m_measures->setAccessibleName(m_measures->toolTip());
    connect(m_measures, &QComboBox::currentIndexChanged, this, &RunPane::measureChosen);
    m_progress->setFixedSize(80, 8);
    m_progress->setTextVisible(false);
    m_progress->hide();
    heading->addWidget(m_blocks);
    heading->addWidget(m_measures);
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
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(m_output, 1);
}

QString RunPane::blocks() const
{
    return m_blocks->text();
}

std::optional<Measure> RunPane::measure() const
{
    const auto index = static_cast<size_t>(m_measures->currentIndex());
    return index < measureKeys.size() ? std::optional(static_cast<Measure>(index)) : std::nullopt;
}

void RunPane::follow(Run& run, const QString& command, const QString& folder, bool isProfile)
{
    m_folder = folder;
    m_output->setLineWrapMode(isProfile ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth);
    m_output->setPlainText(command + '\n');
    showProgress(run);
    connect(&run, &Run::printed, this, &RunPane::print);
    connect(&run, &Run::progressed, this, [this, &run] { showProgress(run); });
    connect(&run, &Run::ended, this, [this, &run, isProfile] {
        const auto nameOf = [this](const QString& path) {
            return path.startsWith(m_folder + '/') ? path.mid(m_folder.size() + 1) : path;
        };
        print('\n' + (isProfile ? run.report().profileText(nameOf) : QString()) + run.report().toText(nameOf));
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
    m_status->setText(run.hasEnded() ? run.report().summary()
                      : !launch      ? tr("Running. Launches so far: %1").arg(run.launchCount())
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
