#include "widgets/debug/reference_bar.h"

#include "widgets/style/caption.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLineEdit>
#include <QRegularExpressionValidator>
#include <QToolButton>

namespace tilescope {

ReferenceBar::ReferenceBar() : m_name(new Caption("muted", 1)), m_origin(new QLineEdit), m_tolerance(new QLineEdit)
{
    m_origin->setObjectName("referenceOrigin");
    m_origin->setPlaceholderText(tr("At 0, 0"));
    m_origin->setToolTip(tr("Where the tile begins in a reference that is larger"));
    m_tolerance->setObjectName("tolerance");
    m_tolerance->setPlaceholderText(tr("Tolerance"));
    m_tolerance->setToolTip(tr("Relative and absolute at once"));
    m_tolerance->setValidator(
        new QRegularExpressionValidator(QRegularExpression(R"((\d+\.?\d*|\.\d+)([eE]-?\d{1,2})?|)"), this));
    auto* close = new QToolButton;
    close->setIcon(icon("close"));
    close->setToolTip(tr("Stop comparing"));

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 2, 6, 2);
    row->setSpacing(6);
    row->addWidget(m_name, 1);
    for (QLineEdit* entry : {m_origin, m_tolerance}) {
        entry->setMaximumWidth(90);
        row->addWidget(entry);
        connect(entry, &QLineEdit::returnPressed, this, &ReferenceBar::changed);
    }
    row->addWidget(close);
    connect(close, &QToolButton::clicked, this, [this] {
        m_array.reset();
        emit changed();
    });
    hide();
}

QString ReferenceBar::open(const QString& path, const QString& tile)
{
    auto array = std::make_shared<NpyFile>();
    if (QString error = array->open(path); !error.isEmpty())
        return error;
    m_array = std::move(array);
    m_tile = tile;
    m_name->setText(QFileInfo(path).fileName() + ' ' + describeElement(m_array->sizes()));
    m_origin->clear();
    emit changed();
    return {};
}

std::optional<Reference> ReferenceBar::referenceFor(const QString& tile)
{
    setVisible(m_array && tile == m_tile);
    if (isHidden())
        return std::nullopt;
    bool isNumber = false;
    const double tolerance = m_tolerance->text().toDouble(&isNumber);
    return Reference{m_array, parseElement(m_origin->text()).value_or(Element()),
                     isNumber ? std::optional(tolerance) : std::nullopt};
}

} // namespace tilescope
