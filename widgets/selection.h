#pragma once

#include "analysis/layout/footprint.h"

#include <QObject>

namespace tilescope {

/// What all panes are looking at.
class Selection : public QObject {
    Q_OBJECT

public:
    /// The first line of a statement in the Python source; 0 for none.
    int line() const { return m_line; }
    const BlockIndex& block() const { return m_block; }
    /// -1 for none.
    int threadIndex() const { return m_thread; }

    /// `source` is the view in which the user chose it, and which therefore need not scroll.
    void setLine(int line, const QObject* source);
    void setBlock(const BlockIndex& block);
    void setThread(int thread);

signals:
    void lineChanged(const QObject* source);
    void blockChanged();
    void threadChanged();

private:
    int m_line = 0;
    BlockIndex m_block{};
    int m_thread = -1;
};

} // namespace tilescope
