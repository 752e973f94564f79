#include "widgets/listing/diff_view.h"

#include "analysis/ide/compare.h"
#include "widgets/style/theme.h"

namespace tilescope {

DiffView::DiffView(QWidget* parent) : CodeView(parent)
{
    setReadOnly(true);
    send(SCI_SETUNDOCOLLECTION, 0);
}

void DiffView::setListings(const std::shared_ptr<const Listing>& before, const std::shared_ptr<const Listing>& after,
                           const ListingKind& kind)
{
    if (before && after && before == m_before && after == m_after)
        return;
    m_before = before;
    m_after = after;
    const QByteArray diff = before && after ? diffListings(*before, *after) : QByteArray();
    const QString remark = before && after ? tr("The %1 is the same.")
                           : before        ? tr("There is no %1 for the present version yet.")
                                           : tr("The baseline has no %1.");
    replaceText(diff.isEmpty() ? ("// " + remark.arg(kind.title)).toUtf8() : diff);
    setSyntax(diff.isEmpty() ? "CUDA" : kind.syntax);
    setStylesLazily(true);
}

QColor DiffView::wash(int line) const
{
    const int mark = send(SCI_GETCHARAT, send(SCI_POSITIONFROMLINE, line - 1));
    return mark == '+'   ? withAlpha(theme().good, 0.16)
           : mark == '-' ? withAlpha(theme().error, 0.16)
           : mark == '@' ? withAlpha(theme().muted, 0.16)
                         : QColor();
}

} // namespace tilescope
