#include "widgets/debug/tile_pane.h"

#include "analysis/ide/tile_picture.h"
#include "analysis/runtime/storage/save_file.h"
#include "debugger/session/commands.h"
#include "debugger/session/tile_reading.h"
#include "widgets/debug/reference_bar.h"
#include "widgets/debug/tile_panels.h"
#include "widgets/layout/tile_frame.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QStackedWidget>
#include <QToolButton>

namespace tilescope {
namespace {

/// An accumulator, as a rule: the first fragment, or the largest of a Triton kernel's floating tiles.
qint64 appealOf(const TileSource& source)
{
    if (source.kind == TileSource::Kind::Marked)
        return source.dtype.contains("float") && !source.dtype.startsWith('*')
                   ? 1 + elementCount(source.shape).value_or(0)
                   : 1;
    return source.buffer && source.buffer->scope == MemoryScope::Fragment ? 1 : 0;
}

} // namespace

TilePane::TilePane(Session& session)
    : StateView(session),
      m_picker(new QComboBox),
      m_tools(new QWidget),
      m_index(new QLineEdit),
      m_referenceBar(new ReferenceBar),
      m_pages(new QStackedWidget),
      m_empty(new Notice(Notice::Form::Page)),
      m_warning(new Notice(Notice::Form::Banner)),
      m_view(new TileView),
      m_caption(frameTiles(this, m_picker, m_tools, {m_referenceBar, m_warning, m_pages}))
{
    m_picker->setObjectName("liveBuffer");
    m_index->setObjectName("liveIndex");
    m_index->setPlaceholderText(tr("Element"));
    m_index->setToolTip(tr("Type an index, such as 3, 5"));
    m_index->setMaximumWidth(90);
    m_warning->setObjectName("liveNotice");
    m_view->setObjectName("liveTile");
    m_caption->setObjectName("liveCaption");
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_view);

    QMenu* menu = buildMenu();
    auto* button = new QToolButton;
    button->setText(tr("Actions"));
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    auto* row = new QHBoxLayout(m_tools);
    row->setContentsMargins({});
    row->addWidget(m_index);
    row->addWidget(button);

    connect(m_picker, &QComboBox::activated, this, [this] {
        m_picked = m_picker->currentText();
        read();
    });
    connect(m_index, &QLineEdit::returnPressed, this,
            [this] { choose(parseElement(m_index->text()).value_or(Element())); });
    connect(m_referenceBar, &ReferenceBar::changed, this, &TilePane::read);
    connect(m_view, &TileView::elementHovered, this, &TilePane::describe);
    connect(m_view, &TileView::elementChosen, this, [this](qint64 element) { choose(m_tile->indexOf(element)); });
    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_view, &QWidget::customContextMenuRequested, this, [this, menu](const QPoint& point) {
        if (const qint64 element = m_view->elementAt(point); element >= 0)
            choose(m_tile->indexOf(element));
        menu->popup(m_view->mapToGlobal(point));
    });
    connect(&session, &Session::started, this, [this] { m_earlier = m_present = {}; });
    // On the simulator another block is brought by running the launch again.
    connect(&session, &Session::focusChanged, this, [this] {
        if (m_session.replay())
            m_present.clear();
    });
    present(std::nullopt, tr("Stop in a kernel to see what its tiles hold"));
}

QMenu* TilePane::buildMenu()
{
    auto* menu = new QMenu(this);
    const auto said = [this] {
        return whileCurrent<QString>(
            [this](const QString& text, const QString& error) { say(error.isEmpty() ? text : error); });
    };
    const auto add = [&](const QString& text, const char* name, const std::function<void(const ElementPlace&)>& act) {
        m_elementActions.append(menu->addAction(text, this, [this, act] { act(m_tile->placeOf(*chosenElement())); }));
        m_elementActions.back()->setObjectName(name);
    };
    add(tr("Who &Wrote This Element?"), "lastWriter",
        [=, this](const ElementPlace& element) { describeLastWriter(m_session, element, said()); });
    add(tr("&Go Back to That Write"), "goToWriter",
        [this](const ElementPlace& element) { m_session.goToWriter(element); });
    add(tr("Stop When It &Changes"), "watchElement",
        [=, this](const ElementPlace& element) { watchElement(m_session, element, false, said()); });
    add(tr("Stop When It Turns &NaN"), "watchForNan",
        [=, this](const ElementPlace& element) { watchElement(m_session, element, true, said()); });
    QAction* unwatch = menu->addAction(tr("Watch N&othing"), this,
                                       [=, this] { watchElement(m_session, std::nullopt, false, said()); });
    connect(menu, &QMenu::aboutToShow, this, [=, this] { unwatch->setEnabled(m_session.replay() != nullptr); });
    menu->addSeparator();
    menu->addAction(tr("Compare with a &Reference..."), this, [this] {
        const QString path = QFileDialog::getOpenFileName(this, tr("Compare With"), {}, tr("NumPy (*.npy)"));
        if (!path.isEmpty())
            compareWith(path);
    });
    menu->addAction(tr("&Save as .npy..."), this, &TilePane::save);
    return menu;
}

void TilePane::refresh()
{
    if (std::exchange(m_stop, m_session.stop().number) != m_stop)
        m_earlier.insert(std::exchange(m_present, {}));
    listTiles(m_session, whileCurrent<std::vector<TileSource>>(
                             [this](std::vector<TileSource> sources, const QString&) { offer(std::move(sources)); }));
}

void TilePane::offer(std::vector<TileSource> sources)
{
    m_sources = std::move(sources);
    m_picker->clear();
    for (const TileSource& each : m_sources)
        m_picker->addItem(each.title() + ": " + each.type());
    const auto usual = static_cast<int>(std::ranges::max_element(m_sources, {}, appealOf) - m_sources.begin());
    m_picker->setCurrentIndex(m_picker->findText(m_picked) >= 0 ? m_picker->findText(m_picked) : usual);
    read();
}

TileSource TilePane::source() const
{
    return m_sources[m_picker->currentIndex()].around(m_chosen);
}

void TilePane::read()
{
    const Stop& stop = m_session.stop();
    if (m_sources.empty())
        return present(std::nullopt, stop.place.python().empty() ? tr("The program is not in one of its own kernels")
                                                                 : tr("There are no tiles to show here"));
    const QString key = tileKey(stop, source());
    const auto finish = [this, key, reading = ++m_readings](const LiveTile& tile, const QString& error) {
        if (reading != m_readings)
            return;
        m_before = m_earlier.value(key);
        if (error.isEmpty())
            m_present.insert(key, tile);
        present(error.isEmpty() ? std::optional(tile) : std::nullopt, error);
    };
    if (m_present.contains(key))
        finish(LiveTile(m_present[key]), {});
    else
        readTile(m_session, source(), whileCurrent<LiveTile>(finish));
}

void TilePane::present(std::optional<LiveTile> tile, const QString& error)
{
    m_tile = std::move(tile);
    m_reference = m_referenceBar->referenceFor(m_tile ? m_tile->name : QString());
    m_pages->setCurrentIndex(m_tile ? 1 : 0);
    m_picker->setVisible(!m_sources.empty());
    m_tools->setVisible(m_tile.has_value());
    m_empty->present(error);
    say({});
    if (m_reference)
        compareAll();
    if (m_tile)
        m_view->setPanels(panelsOf(*m_tile, m_before, m_reference ? &*m_reference : nullptr), m_tile->layout.count(),
                          TilePicture::columnsFor(m_tile->layout));
    else
        m_view->setPanels({}, 1, 1);
    describe(-1);
}

void TilePane::compareWith(const QString& path)
{
    if (const QString error = m_tile ? m_referenceBar->open(path, m_tile->name) : QString(); !error.isEmpty())
        say(error);
}

void TilePane::compareAll()
{
    if (const QString problem = m_reference->problemWith(source()); !problem.isEmpty()) {
        m_reference.reset();
        return say(problem);
    }
    const auto finish = [this, reading = m_readings](const Differences& result, const QString& error) {
        std::vector<Choice> choices;
        if (result.different > 0)
            choices.push_back({tr("Show the First"), [this, first = result.first] { choose(first); }});
        if (reading == m_readings)
            say(error.isEmpty() ? result.summary() : error, choices);
    };
    compare(m_session, source(), *m_reference, whileCurrent<Differences>(finish));
}

void TilePane::choose(Element index)
{
    const TileSource before = source();
    m_chosen = std::move(index);
    m_index->setText(describeElement(m_chosen).mid(1).chopped(1));
    if (source().origin != before.origin)
        return read();
    if (!chosenElement())
        say(tr("%1 is %2, and has no such element.").arg(before.name, before.type()));
    describe(-1);
}

void TilePane::say(const QString& text, const std::vector<Choice>& choices)
{
    m_warning->present(m_tile ? (text + ' ' + m_tile->warning).trimmed() : QString(), choices);
}

void TilePane::describe(qint64 element)
{
    const qint64 chosen = chosenElement().value_or(-1);
    m_view->setSelected(chosen);
    for (QAction* action : m_elementActions)
        action->setEnabled(chosen >= 0 && m_session.replay());
    if (!m_tile)
        return m_caption->clear();
    element = element < 0 ? chosen : element;
    QString place = tr("Blue is negative and red positive; NaN is magenta and Inf yellow.");
    if (element >= 0) {
        place = m_tile->valueOf(element) + tr(" at ") + m_tile->describe(element);
        if (m_reference)
            place +=
                tr("; the reference has %1").arg(formatNumber(m_reference->expected(*m_tile, element), m_tile->dtype));
        else if (m_tile->differsFrom(m_before, element))
            place += tr("; it was %1").arg(m_before.valueOf(element));
    }
    m_caption->setText(m_tile->summary() + '\n' + place);
}

void TilePane::save()
{
    const QByteArray bytes = toNpy(*m_tile);
    const QString path =
        QFileDialog::getSaveFileName(this, tr("Save Tile"), m_tile->name + ".npy", tr("NumPy (*.npy)"));
    if (path.isEmpty())
        return;
    const QString refusal = whyNoOutputTo(path);
    if (const QString error = refusal.isEmpty() ? saveFile(path, bytes) : refusal; !error.isEmpty())
        m_warning->present(error);
}

} // namespace tilescope
