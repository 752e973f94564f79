#include "widgets/debug/tile_pane.h"

#include "analysis/base/format.h"
#include "analysis/ide/layouts.h"
#include "analysis/ide/tile_picture.h"
#include "analysis/runtime/storage/save_file.h"
#include "widgets/layout/tile_frame.h"
#include "widgets/layout/tile_view.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QStackedWidget>
#include <QToolButton>

#include <cmath>

namespace tilescope {
namespace {

/// Blue below zero and red above it. Nothing finite is magenta or yellow.
QColor heat(double value, double reach)
{
    if (!std::isfinite(value))
        return std::isnan(value) ? QColor(255, 0, 255) : QColor(255, 230, 0);
    const double strength = reach > 0 ? std::abs(value) / reach : 0;
    const QColor end = value < 0 ? QColor(33, 90, 180) : QColor(190, 40, 35);
    const auto mix = [strength](int full) { return static_cast<int>(245 + (full - 245) * strength); };
    return {mix(end.red()), mix(end.green()), mix(end.blue())};
}

} // namespace

TilePane::TilePane(Session& session)
    : StateView(session),
      m_picker(new QComboBox),
      m_export(new QToolButton),
      m_pages(new QStackedWidget),
      m_empty(new Notice(Notice::Form::Page)),
      m_warning(new Notice(Notice::Form::Banner)),
      m_view(new TileView),
      m_caption(frameTiles(this, m_picker, m_export, {m_warning, m_pages}))
{
    m_picker->setObjectName("liveBuffer");
    m_export->setText(tr("Save .npy"));
    m_view->setObjectName("liveTile");
    m_caption->setObjectName("liveCaption");
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_view);

    connect(m_picker, &QComboBox::activated, this, &TilePane::read);
    connect(m_export, &QToolButton::clicked, this, &TilePane::save);
    connect(m_view, &TileView::elementHovered, this, &TilePane::describe);
    connect(m_view, &TileView::elementChosen, this, [this](qint64 element) {
        m_view->setSelected(element);
        describe(element);
    });
    connect(&session, &Session::started, this, [this] { m_earlier = m_present = {}; });
    present(std::nullopt, tr("Stop in a kernel to see what its tiles hold"));
}

void TilePane::refresh()
{
    if (std::exchange(m_stop, m_session.stop().number) != m_stop)
        m_earlier.insert(std::exchange(m_present, {}));
    const QString chosen = m_picker->currentText();
    int fallback = 0;
    m_choices.clear();
    m_picker->clear();
    for (const CompiledBuffer* buffer : liveBuffers(m_session.stop())) {
        fallback = buffer->scope == MemoryScope::Fragment && fallback == 0 ? m_picker->count() : fallback;
        for (int stage = 0; stage < buffer->stages; ++stage) {
            m_choices.emplace_back(buffer, stage);
            const QString title =
                buffer->name + ": " + formatType(buffer->dtype, buffer->shape) + ' ' + scopeName(buffer->scope);
            m_picker->addItem(buffer->stages > 1 ? tr("%1, stage %2").arg(title).arg(stage) : title);
        }
    }
    m_picker->setCurrentIndex(m_picker->findText(chosen) >= 0 ? m_picker->findText(chosen) : fallback);
    read();
}

void TilePane::read()
{
    if (m_choices.empty())
        return present(std::nullopt, m_session.stop().place.code ? tr("This kernel has no fragment or shared buffer")
                                                                 : tr("The program is not in one of its own kernels"));
    const auto [buffer, stage] = m_choices[m_picker->currentIndex()];
    const QString key = tileKey(m_session.stop(), buffer->name, stage);
    const auto finish = [this, key](const LiveTile& tile, const QString& error) {
        m_before = m_earlier.value(key);
        if (error.isEmpty())
            m_present.insert(key, tile);
        present(error.isEmpty() ? std::optional(tile) : std::nullopt, error);
    };
    if (m_present.contains(key))
        finish(LiveTile(m_present[key]), {});
    else
        readTile(m_session, *buffer, stage, whileCurrent<LiveTile>(finish));
}

void TilePane::present(std::optional<LiveTile> tile, const QString& error)
{
    m_tile = std::move(tile);
    m_pages->setCurrentIndex(m_tile ? 1 : 0);
    m_picker->setVisible(!m_choices.empty());
    m_export->setVisible(m_tile.has_value());
    m_empty->present(error);
    m_warning->present(m_tile ? m_tile->warning : QString());
    if (!m_tile) {
        m_view->setPanels({}, 1, 1);
        m_caption->clear();
        return;
    }

    const LiveTile::Statistics statistics = m_tile->statistics();
    const double reach = std::max(std::abs(statistics.least), std::abs(statistics.greatest));
    const auto colour = [this, reach](qint64 element) {
        return m_tile->isRead[element] ? heat(m_tile->values[element], reach) : theme().border;
    };
    const auto label = [this](qint64 element) {
        return std::pair{m_tile->isRead[element] ? QString::number(m_tile->values[element], 'g', 3) : QString(),
                         QString()};
    };
    const auto changed = [this](qint64 element) {
        return m_tile->differsFrom(m_before, element) ? theme().good : theme().raised;
    };
    std::vector<TileView::Panel> panels{{{}, colour, label}};
    qint64 changes = 0;
    for (qint64 element = 0; element < m_tile->layout.count(); ++element)
        changes += m_tile->differsFrom(m_before, element) ? 1 : 0;
    if (changes > 0) {
        panels.front().title = tr("now");
        panels.push_back(
            {tr("%1 changed since the last stop").arg(formatCount(changes)), changed, [this](qint64 element) {
                 return std::pair{m_tile->differsFrom(m_before, element)
                                      ? QString::number(m_before.values[element], 'g', 3)
                                      : QString(),
                                  QString()};
             }});
    }
    m_view->setPanels(panels, m_tile->layout.count(), TilePicture::columnsFor(m_tile->layout));
    describe(-1);
}

void TilePane::describe(qint64 element)
{
    if (!m_tile)
        return;
    QString place = tr("Blue is negative and red positive; NaN is magenta and Inf yellow.");
    if (element >= 0) {
        place = (m_tile->isRead[element] ? formatNumber(m_tile->values[element], m_tile->dtype) : "?") + tr(" at ")
                + describePlace(m_tile->layout, element, lanesPerWarp);
        if (m_tile->differsFrom(m_before, element))
            place += tr("; it was %1").arg(formatNumber(m_before.values[element], m_tile->dtype));
    }
    m_caption->setText(m_tile->summary() + '\n' + place);
}

void TilePane::save()
{
    const QByteArray bytes = m_tile->toNpy();
    const QString path =
        QFileDialog::getSaveFileName(this, tr("Save Tile"), m_tile->name + ".npy", tr("NumPy (*.npy)"));
    if (path.isEmpty())
        return;
    const QString refusal = whyNoOutputTo(path);
    if (const QString error = refusal.isEmpty() ? saveFile(path, bytes) : refusal; !error.isEmpty())
        m_warning->present(error);
}

} // namespace tilescope
