#pragma once

#include "debugger/session/session.h"

#include <QSplitter>

namespace tilescope {

class BreakpointMargin;
class Notice;
class PlainCodeView;

/// The CUDA that the debugged script has really compiled, above the SASS around the stop.
class RunningCodePane : public QSplitter {
    Q_OBJECT

public:
    explicit RunningCodePane(Session& session, QWidget* parent = nullptr);

private:
    void showStop();
    void showCode(const DeviceCodePtr& code);

    Session& m_session;
    DeviceCodePtr m_code;
    Notice* m_empty;
    PlainCodeView* m_source;
    PlainCodeView* m_assembly;
    BreakpointMargin* m_sourceMargin;
    BreakpointMargin* m_assemblyMargin;
};

} // namespace tilescope
