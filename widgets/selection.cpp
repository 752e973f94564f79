#include "widgets/selection.h"

namespace tilescope {

void Selection::setLine(int line, const QObject* source)
{
    if (std::exchange(m_line, line) != line)
        emit lineChanged(source);
}

void Selection::setBlock(const BlockIndex& block)
{
    if (std::exchange(m_block, block) != block)
        emit blockChanged();
}

void Selection::setThread(int thread)
{
    if (std::exchange(m_thread, thread) != thread)
        emit threadChanged();
}

} // namespace tilescope
