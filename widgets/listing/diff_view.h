#pragma once

#include "analysis/model/dialect.h"
#include "widgets/editor/code_view.h"

namespace tilescope {

/// A unified diff of two listings.
class DiffView : public CodeView {
    Q_OBJECT

public:
    explicit DiffView(QWidget* parent = nullptr);

    /// Either may be null, if that version has no such listing.
    void setListings(const std::shared_ptr<const Listing>& before, const std::shared_ptr<const Listing>& after,
                     const ListingKind& kind);

protected:
    QColor wash(int line) const override;
    void paintOverlay(QPainter& /*painter*/) override {}

private:
    std::shared_ptr<const Listing> m_before;
    std::shared_ptr<const Listing> m_after;
};

} // namespace tilescope
