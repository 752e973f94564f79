#include "widgets/debug/debug_pane.h"

#include "widgets/debug/state_views.h"
#include "widgets/style/caption.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

namespace tilescope {
namespace {

void append(QPlainTextEdit* log, const QString& text)
{
    log->moveCursor(QTextCursor::End);
    log->insertPlainText(text);
    log->ensureCursorVisible();
}

} // namespace

DebugPane::DebugPane(Session& session, const QList<QAction*>& controls, QWidget* parent)
    : QWidget(parent), m_session(session), m_status(new Caption(nullptr, 2)), m_tabs(new QTabWidget)
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(4, 1, 4, 1);
    row->setSpacing(1);
    for (QAction* action : controls) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        row->addWidget(button);
    }
    m_status->setObjectName("debugStatus");
    row->addSpacing(6);
    row->addWidget(m_status, 1);

    m_tabs->setObjectName("debugViews");
    m_tabs->setDocumentMode(true);
    m_tabs->tabBar()->setProperty("role", "inner");
    m_tabs->setUsesScrollButtons(false); // so that the pane is never narrower than its tabs
    m_tabs->addTab(new VariablesView(session, VariablesView::Content::Locals), tr("Variables"));
    m_tabs->addTab(new ThreadsView(session), tr("Threads"));
    m_tabs->addTab(new VariablesView(session, VariablesView::Content::Registers), tr("Registers"));
    m_tabs->addTab(new MemoryView(session), tr("Memory"));
    m_console = addLog("console", tr("Console"), {}, [this](const QString& command) {
        append(m_console, "> " + command + '\n');
        m_session.console(command, [log = QPointer(m_console)](const QString& text, const QString& error) {
            if (log)
                append(log, error.isEmpty() ? text : error + '\n');
        });
    });
    m_output = addLog("output", tr("Output"), tr("Input for the script"),
                      [this](const QString& line) { m_session.type(line + '\n'); });
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(row);
    column->addWidget(m_tabs, 1);
    // Until they have something to show, the tabs would only take width from the panes beside this one.
    auto* idle = new Notice(Notice::Form::Page);
    idle->present(tr("Click a line number for a breakpoint, and press F5"));
    column->addWidget(idle, 1);
    m_tabs->hide();
    connect(&session, &Session::started, idle, &QWidget::hide);
    connect(&session, &Session::started, m_tabs, &QWidget::show);

    connect(&session, &Session::programPrinted, this, [this](const QString& text) { append(m_output, text); });
    connect(&session, &Session::debuggerPrinted, this, [this](const QString& text) { append(m_console, text); });
    connect(&session, &Session::noticed, this, [this](const QString& text) { append(m_console, text + '\n'); });
    connect(&session, &Session::started, this, [this] {
        m_output->clear();
        m_progress.clear();
        findChild<QLineEdit*>("consoleEntry")
            ->setPlaceholderText(m_session.settings().simulation
                                     ? tr("An expression, or a command: try help")
                                     : tr("A gdb command, or at a stop in Python a statement"));
    });
    connect(&session, &Session::progressed, this, [this](const QString& text) {
        m_progress = text;
        showState();
    });
    connect(&session, &Session::stopped, this, [this] {
        m_progress.clear();
        if (m_session.stop().reason == Stop::Reason::Fault && m_session.replay())
            m_tabs->setCurrentWidget(findChild<ThreadsView*>());
    });
    connect(&session, &Session::ended, this, [this](int status) {
        m_ending = status < 0 ? tr("Stopped") : tr("The program exited with status %1").arg(status);
        if (status > 0)
            m_tabs->setCurrentWidget(m_output->parentWidget());
        showState();
    });
    for (const auto signal : {&Session::stateChanged, &Session::stopped, &Session::focusChanged})
        connect(&session, signal, this, &DebugPane::showState);
    showState();
}

QPlainTextEdit* DebugPane::addLog(const char* name, const QString& title, const QString& prompt,
                                  const std::function<void(const QString&)>& enter)
{
    constexpr int linesKept = 20'000;
    auto* log = new QPlainTextEdit;
    log->setObjectName(name);
    log->setReadOnly(true);
    log->setFont(codeFont());
    log->setFrameShape(QFrame::NoFrame);
    log->setMaximumBlockCount(linesKept);
    auto* entry = new QLineEdit;
    entry->setObjectName(name + QStringLiteral("Entry"));
    entry->setPlaceholderText(prompt);
    connect(entry, &QLineEdit::returnPressed, this, [=] {
        enter(entry->text());
        entry->clear();
    });
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(log, 1);
    column->addWidget(entry);
    m_tabs->addTab(page, title);
    return log;
}

void DebugPane::showState()
{
    const Stop& stop = m_session.stop();
    QString text = m_ending;
    if (m_session.state() == Session::State::Running) {
        text = !m_progress.isEmpty()             ? m_progress
               : m_session.settings().simulation ? tr("Running on the simulator...")
                                                 : tr("Running...");
    } else if (m_session.state() == Session::State::Stopped) {
        text = describePlace(stop.place);
        if (stop.focus)
            text += tr("; block %1, thread %2").arg(formatIndex(stop.focus->block), formatIndex(stop.focus->thread));
        // A finding's words are too long for here, and have been noticed.
        if (!stop.description.isEmpty())
            text = (stop.reason == Stop::Reason::Fault ? stop.description.section(": ", 0, 0) : stop.description) + ": "
                   + text;
    }
    m_status->setText(text);
}

} // namespace tilescope
