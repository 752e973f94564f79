#include "widgets/layout/layout_pane.h"

#include "analysis/base/format.h"
#include "analysis/ide/explanations.h"
#include "widgets/layout/tile_frame.h"
#include "widgets/layout/tile_view.h"
#include "widgets/selection.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QComboBox>
#include <QEvent>
#include <QLabel>
#include <QStackedWidget>

namespace tilescope {
namespace {

using Colouring = TilePicture::Colouring;

QColor faded(QRgb colour)
{
    const QColor base = theme().base;
    const auto mix = [](int own, int background) { return (own + 4 * background) / 5; };
    return {mix(qRed(colour), base.red()), mix(qGreen(colour), base.green()), mix(qBlue(colour), base.blue())};
}

int warpSizeOf(const Snapshot& snapshot)
{
    return (snapshot.shown() ? snapshot.shown()->plan->target.target : defaultTarget()).warpSize();
}

bool looksTheSame(const LayoutSubject& a, const LayoutSubject& b)
{
    return a.form == b.form && a.shape == b.shape && a.dtype == b.dtype && a.layout == b.layout
           && a.conflict == b.conflict;
}

} // namespace

LayoutPane::LayoutPane(Selection& selection, QWidget* parent)
    : QWidget(parent),
      m_selection(selection),
      m_pages(new QStackedWidget),
      m_empty(new Notice(Notice::Form::Page)),
      m_picker(new QComboBox),
      m_colouring(new QComboBox),
      m_view(new TileView),
      m_caption(frameTiles(this, m_picker, m_colouring, {m_pages}))
{
    m_picker->setObjectName("subject");
    m_picker->setAccessibleName(tr("Buffer or loop"));
    m_colouring->setObjectName("colouring");
    m_colouring->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_colouring->setAccessibleName(tr("Colour by"));
    m_caption->setObjectName("place");
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_view);

    connect(m_picker, &QComboBox::activated, this, &LayoutPane::showSubject);
    connect(m_colouring, &QComboBox::activated, this, [this] {
        m_shown.reset();
        showSubject();
    });
    m_view->setObjectName("layoutView");
    setFocusProxy(m_picker);
    connect(m_view, &TileView::elementChosen, this, &LayoutPane::choose);
    connect(m_view, &TileView::elementHovered, this, &LayoutPane::describe);
    connect(&selection, &Selection::lineChanged, this, &LayoutPane::followLine);
    connect(&selection, &Selection::threadChanged, this, &LayoutPane::followThread);
    setSnapshot(nullptr);
}

const LayoutSubject* LayoutPane::subject() const
{
    return m_subjects.empty() ? nullptr : &m_subjects[m_picker->currentIndex()];
}

void LayoutPane::setSnapshot(const SnapshotPtr& snapshot)
{
    const std::optional<LayoutSubject> before = subject() ? std::optional(*subject()) : std::nullopt;
    const int position = m_picker->currentIndex();
    const KernelState* kernel = snapshot ? snapshot->shown() : nullptr;
    m_snapshot = snapshot;
    m_subjects = kernel ? layoutSubjects(snapshot->file(), *kernel, Staleness::Allowed) : std::vector<LayoutSubject>();
    if (snapshot)
        std::ranges::copy(looseLayouts(*snapshot), std::back_inserter(m_subjects));

    QStringList titles;
    int index = -1;
    for (const LayoutSubject& each : m_subjects) {
        const bool isSame = before && each.form == before->form && each.name == before->name;
        index = isSame && (index < 0 || titles.size() == position) ? static_cast<int>(titles.size()) : index;
        titles.append(each.isStale ? tr("%1 (out of date)").arg(each.title) : each.title);
    }
    if (!m_subjects.empty() && m_subjects.front().conflict && !(before && before->conflict))
        index = 0;
    if (index < 0 && !m_subjects.empty())
        index = subjectOn(snapshot->file(), m_selection.line(), m_subjects);
    m_picker->clear();
    m_picker->addItems(titles);
    m_picker->setCurrentIndex(std::max(index, 0));
    m_picker->setVisible(!m_subjects.empty());
    showSubject();
}

void LayoutPane::showConflict()
{
    m_picker->setCurrentIndex(0);
    showSubject();
}

void LayoutPane::followLine()
{
    const int index = m_snapshot ? subjectOn(m_snapshot->file(), m_selection.line(), m_subjects) : -1;
    if (index >= 0 && index != m_picker->currentIndex()) {
        m_picker->setCurrentIndex(index);
        showSubject();
    }
}

void LayoutPane::followThread()
{
    const auto holds = [this](const TilePicture& picture) {
        return picture.tile().isShared() || picture.tile().isHeldBy(m_element, m_selection.threadIndex());
    };
    if (m_element >= 0 && std::ranges::none_of(m_pictures, holds))
        m_element = -1;
    paintCells();
}

void LayoutPane::showSubject()
{
    const LayoutSubject* wanted = subject();
    if (wanted && m_shown && looksTheSame(*wanted, *m_shown))
        return;
    const std::optional<Tile> tile = wanted ? wanted->tile() : std::nullopt;
    if (!tile || m_pictures.empty() || m_pictures.front().tile().sizes != tile->sizes)
        m_element = -1;
    m_shown = tile ? std::optional(*wanted) : std::nullopt;
    m_pictures.clear();
    m_pages->setCurrentIndex(tile ? 1 : 0);
    m_colouring->setVisible(tile.has_value());
    if (!tile) {
        const QString reason =
            !m_snapshot ? tr("Open a file with a kernel to see its layouts")
            : wanted
                ? tr("Its size or its layout is not fixed, or it has over %1 elements").arg(formatCount(largestTile))
                : whyMissingInShort(*m_snapshot, m_snapshot->shown(), Stage::Layouts);
        m_empty->present(reason.isEmpty() ? tr("The compiler tells of no layout in this kernel") : reason);
        paintCells();
        return;
    }

    // In the order of Colouring.
    const QStringList names{tr("by warp"), tr("by thread"), tr("by register"), tr("by bank"), tr("by offset")};
    const QVariant chosen = m_colouring->currentData();
    m_colouring->clear();
    for (const Colouring colouring : TilePicture::colouringsFor(*tile))
        m_colouring->addItem(names[static_cast<int>(colouring)], static_cast<int>(colouring));
    m_colouring->setCurrentIndex(std::max(m_colouring->findData(chosen), 0));

    const auto colouring = static_cast<Colouring>(m_colouring->currentData().toInt());
    const int warpSize = warpSizeOf(*m_snapshot);
    m_pictures.emplace_back(*tile, colouring, warpSize);
    if (wanted->conflict)
        m_pictures.emplace_back(wanted->conflict->needed, colouring, warpSize);
    paintCells();
}

void LayoutPane::paintCells()
{
    const LayoutConflict* conflict = m_shown ? m_shown->conflict.get() : nullptr;
    const int thread = m_selection.threadIndex();
    std::vector<TileView::Panel> panels;
    for (const TilePicture& picture : m_pictures) {
        const auto colour = [=, &picture](qint64 element) {
            const bool isLit = thread >= 0 && !picture.tile().isShared() ? picture.tile().isHeldBy(element, thread)
                                                                         : !conflict || conflict->differs(element);
            const QColor own = QColor::fromRgb(picture.colour(element));
            return !isLit ? faded(own.rgb()) : thread >= 0 && !picture.tile().isShared() ? theme().accent : own;
        };
        panels.push_back({!conflict        ? QString()
                          : panels.empty() ? conflict->heldTitle
                                           : conflict->neededTitle,
                          colour, [&picture](qint64 element) { return picture.label(element); }});
    }
    m_view->setPanels(panels, panels.empty() ? 1 : m_pictures.front().tile().count(),
                      panels.empty() ? 1 : m_pictures.front().columns());
    m_view->setSelected(m_element);
    describe(-1);
}

void LayoutPane::choose(qint64 element, int panel)
{
    m_element = element;
    if (const Tile& tile = m_pictures[element < 0 ? 0 : panel].tile(); !tile.isShared()) {
        const bool keepsThread = element >= 0 && tile.isHeldBy(element, m_selection.threadIndex());
        m_selection.setThread(element < 0   ? -1
                              : keepsThread ? m_selection.threadIndex()
                                            : tile.ownersOf(element).front().thread);
    }
    m_view->setSelected(m_element);
    describe(-1);
}

void LayoutPane::describe(qint64 hovered)
{
    const qint64 element = hovered >= 0 ? hovered : m_element;
    const int thread = m_selection.threadIndex();
    QStringList lines;
    for (const TilePicture& picture : element >= 0 ? std::span(m_pictures) : std::span<TilePicture>())
        lines.append(picture.describe(element));
    if (lines.size() == 2)
        lines = {tr("Held: %1").arg(lines[0]), tr("Needed: %1").arg(lines[1])};

    if (lines.isEmpty() && m_shown) {
        const Tile& tile = m_pictures.front().tile();
        const int warpSize = warpSizeOf(*m_snapshot);
        lines.append(m_shown->conflict && thread < 0
                         ? tr("The bright elements are needed on another thread than has them.")
                         : summariseTile(tile, warpSize, thread));
    }
    m_caption->setText(lines.join('\n'));
}

void LayoutPane::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        paintCells();
    QWidget::changeEvent(event);
}

} // namespace tilescope
