#include "widgets/debug/running_code_pane.h"

#include "widgets/debug/breakpoint_margin.h"
#include "widgets/editor/code_view.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QPointer>

namespace tilescope {

/// Read-only code, each line tinted like the Python line that made it.
class PlainCodeView : public CodeView {
public:
    PlainCodeView(const QString& syntax, bool hasNumbers)
    {
        setSyntax(syntax);
        setObjectName("running" + syntax);
        setReadOnly(true);
        setMarginLineNumbers(0, hasNumbers);
        setMarginWidth(0, hasNumbers ? "000000" : "00");
    }

    using CodeView::setSyntax;

    void present(const QByteArray& text, std::vector<int> pythonLines)
    {
        m_pythonLines = std::move(pythonLines);
        replaceText(text);
        setStylesLazily(true);
    }

private:
    QColor wash(int line) const override
    {
        const int python = line <= std::ssize(m_pythonLines) ? m_pythonLines[line - 1] : 0;
        return python > 0 ? withAlpha(theme().tint(python), 0.08) : QColor();
    }
    void paintOverlay(QPainter& /*painter*/) override {}

    std::vector<int> m_pythonLines;
};

namespace {

int pythonLineOf(const DeviceCodePtr& code, int line)
{
    return code && !code->pythonAt(line).empty() ? code->pythonAt(line).back().line : 0;
}

} // namespace

RunningCodePane::RunningCodePane(Session& session, QWidget* parent)
    : QSplitter(Qt::Vertical, parent),
      m_session(session),
      m_empty(new Notice(Notice::Form::Page)),
      m_source(new PlainCodeView("CUDA", true)),
      m_assembly(new PlainCodeView("SASS", false)),
      m_sourceMargin(new BreakpointMargin(m_source)),
      m_assemblyMargin(new BreakpointMargin(m_assembly))
{
    addWidget(m_empty);
    for (const auto& [view, share] : {std::pair{m_source, 5}, {m_assembly, 3}}) {
        addWidget(view);
        setStretchFactor(count() - 1, share);
        view->hide();
    }
    setHandleWidth(1);
    m_assembly->setMarginSensitivity(0, false);
    m_empty->present(tr("The CUDA of a debugged script appears here once it has compiled a kernel"));

    connect(&session, &Session::started, this,
            [this] { m_assembly->setSyntax(m_session.settings().simulation ? "PTX" : "SASS"); });
    connect(&session, &Session::stopped, this, &RunningCodePane::showStop);
    connect(&session, &Session::focusChanged, this, &RunningCodePane::showStop);
    connect(&session, &Session::codeLoaded, this, [this] { showCode(m_session.codes().back()); });
    connect(&session, &Session::stateChanged, this, [this] {
        m_sourceMargin->setStoppedLine(0);
        m_assemblyMargin->setStoppedLine(0);
    });
    connect(m_sourceMargin, &BreakpointMargin::changed, this, [this] {
        if (!m_code)
            return m_sourceMargin->setBreakpoints({});
        m_session.setBreakpoints(m_code->file(), m_sourceMargin->breakpoints());
        m_sourceMargin->showProblems(
            [this](const Breakpoint& breakpoint) { return !m_code->hasCode(breakpoint.line); });
    });
}

void RunningCodePane::showCode(const DeviceCodePtr& code)
{
    if (!code || std::exchange(m_code, code) == code)
        return;
    std::vector<int> lines;
    for (int line = 1; line <= std::ssize(code->listing().sites); ++line)
        lines.push_back(pythonLineOf(code, line));
    m_empty->hide();
    m_source->show();
    m_source->present(code->listing().text, std::move(lines));
    m_source->setToolTip(toolTipText(code->file()));
    m_sourceMargin->setBreakpoints(m_session.breakpoints().value(code->file()));
}

void RunningCodePane::showStop()
{
    constexpr int instructionsAround = 48;
    const Place place = m_session.stop().place;
    m_empty->hide();
    m_assembly->show();
    showCode(place.code);
    m_source->setVisible(m_code && (place.code || place.own.empty()));
    m_sourceMargin->setStoppedLine(place.line);
    m_session.inspector().disassemble(
        place.address, instructionsAround, instructionsAround,
        [=, self = QPointer(this)](const std::vector<Instruction>& instructions, const QString& error) {
            if (!self || self->m_session.state() != Session::State::Stopped)
                return;
            QByteArrayList text;
            std::vector<int> lines;
            int current = 0;
            for (const Instruction& instruction : instructions) {
                const QByteArray address = "/*" + instruction.address.right(5).toUtf8() + "*/  ";
                text.append((self->m_session.replay() ? QByteArray() : address) + instruction.text.toUtf8());
                lines.push_back(pythonLineOf(place.code, instruction.line));
                current = instruction.address == place.address ? static_cast<int>(text.size()) : current;
            }
            self->m_assembly->present(error.isEmpty() ? text.join('\n') : "// " + error.toUtf8(), std::move(lines));
            self->m_assemblyMargin->setStoppedLine(current);
        });
}

} // namespace tilescope
