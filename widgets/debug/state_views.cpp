#include "widgets/debug/state_views.h"

#include "analysis/base/dtype.h"
#include "debugger/session/commands.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileInfo>
#include <QHeaderView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QShortcut>
#include <QTimer>
#include <QTreeWidget>

namespace tilescope {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int blockRole = Qt::UserRole + 1;
constexpr int threadRole = Qt::UserRole + 2;
constexpr int handleRole = Qt::UserRole + 3;

QTreeWidget* addTree(QWidget* view, const char* name, const QStringList& headings)
{
    auto* tree = new QTreeWidget;
    tree->setObjectName(name);
    tree->setHeaderLabels(headings);
    tree->setUniformRowHeights(true);
    tree->setIndentation(14);
    auto* column = new QVBoxLayout(view);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(tree);
    return tree;
}

} // namespace

StateView::StateView(Session& session) : m_session(session)
{
    setEnabled(false);
    connect(&session, &Session::stopped, this, &StateView::outdate);
    connect(&session, &Session::focusChanged, this, &StateView::outdate);
    connect(&session, &Session::frameChanged, this, &StateView::outdate);
    connect(&session, &Session::stateChanged, this, [this] {
        ++m_generation;
        setEnabled(m_session.state() == Session::State::Stopped);
    });
}

void StateView::outdate()
{
    ++m_generation;
    m_isOutdated = true;
    catchUp();
}

void StateView::catchUp()
{
    // A pane behind another one's tab counts as visible, but lies outside the window.
    if (m_session.state() == Session::State::Stopped && !visibleRegion().isEmpty()
        && std::exchange(m_isOutdated, false))
        refresh();
}

void StateView::showEvent(QShowEvent* /*event*/)
{
    QTimer::singleShot(0, this, &StateView::catchUp);
}

VariablesView::VariablesView(Session& session, Content content)
    : StateView(session),
      m_content(content),
      m_tree(addTree(this, content == Content::Locals ? "locals" : "registers", {tr("Name"), tr("Value")}))
{
    m_tree->setColumnWidth(0, 130);
    connect(m_tree, &QTreeWidget::itemExpanded, this, &VariablesView::expand);
    connect(m_tree, &QTreeWidget::itemCollapsed, this,
            [this](QTreeWidgetItem* item) { m_expanded.remove(item->data(0, pathRole).toString()); });
    if (content == Content::Registers)
        return;

    auto* entry = new QLineEdit;
    entry->setObjectName("watch");
    entry->setPlaceholderText(tr("Watch an expression; Delete removes one"));
    layout()->addWidget(entry);
    connect(entry, &QLineEdit::returnPressed, this, [this, entry] {
        if (!entry->text().trimmed().isEmpty())
            m_watches.push_back({entry->text().trimmed(), {}});
        entry->clear();
        refresh();
    });
    connect(new QShortcut(QKeySequence::Delete, m_tree, nullptr, nullptr, Qt::WidgetShortcut), &QShortcut::activated,
            this, [this] {
                if (const int row = m_tree->indexOfTopLevelItem(m_tree->currentItem());
                    row >= 0 && row < std::ssize(m_watches))
                    m_watches.erase(m_watches.begin() + row);
                present();
            });
}

void VariablesView::refresh()
{
    if (std::exchange(m_stop, m_session.stop().number) != m_stop)
        m_earlier = std::exchange(m_present, {});
    m_parts.clear();
    for (const Variable& watch : m_watches) {
        evaluateAtStop(m_session, watch.name,
                       whileCurrent<Variable>([this, name = watch.name](const Variable& value, const QString& error) {
                           std::ranges::replace_if(
                               m_watches, [&](const Variable& each) { return each.name == name; },
                               error.isEmpty() ? value : Variable{name, error});
                           present();
                       }));
    }
    const auto answer =
        whileCurrent<std::vector<Variable>>([this](const std::vector<Variable>& variables, const QString& error) {
            m_variables = error.isEmpty() ? variables : std::vector<Variable>{{{}, error}};
            if (m_variables.empty() && !m_session.settings().isFull)
                m_variables = {{{}, tr("With line information alone, a kernel has no variables")}};
            present();
        });
    if (m_content == Content::Locals)
        m_session.inspector().locals(answer);
    else
        m_session.inspector().registers(answer);
}

void VariablesView::expand(const QTreeWidgetItem* item)
{
    const QString path = item->data(0, pathRole).toString();
    const QString handle = item->data(0, handleRole).toString();
    const bool isNew = !m_expanded.contains(path);
    m_expanded.insert(path);
    if (isNew && m_parts.contains(handle))
        QTimer::singleShot(0, this, &VariablesView::present);
    if (handle.isEmpty() || m_parts.contains(handle))
        return;
    m_parts.insert(handle, {});
    m_session.inspector().children(
        handle,
        whileCurrent<std::vector<Variable>>([this, handle](const std::vector<Variable>& parts, const QString& error) {
            m_parts[handle] = error.isEmpty() ? parts : std::vector<Variable>{{{}, error}};
            QTimer::singleShot(0, this, &VariablesView::present); // the answer may come while the tree is being filled
        }));
}

void VariablesView::present()
{
    m_tree->clear();
    for (const Variable& watch : m_watches) {
        addItem(m_tree->invisibleRootItem(), watch, "watch " + watch.name);
        m_tree->topLevelItem(m_tree->topLevelItemCount() - 1)->setIcon(0, icon("search"));
    }
    for (const Variable& variable : m_variables)
        addItem(m_tree->invisibleRootItem(), variable, variable.name);
}

void VariablesView::addItem(QTreeWidgetItem* parent, const Variable& variable, const QString& path)
{
    auto* item = new QTreeWidgetItem(parent, {variable.name, variable.value});
    item->setData(0, pathRole, path);
    item->setToolTip(0, variable.type.isEmpty() ? QString() : "<code>" + variable.type.toHtmlEscaped() + "</code>");
    m_present.insert(path, variable.value);
    if (m_earlier.value(path, variable.value) != variable.value)
        item->setForeground(1, theme().error);
    item->setData(0, handleRole, variable.handle);
    if (!variable.handle.isEmpty())
        item->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
    for (const Variable& child : variable.handle.isEmpty()   ? variable.children
                                 : m_expanded.contains(path) ? m_parts.value(variable.handle)
                                                             : std::vector<Variable>())
        addItem(item, child, path + ' ' + child.name);
    if (m_expanded.contains(path))
        item->setExpanded(true);
}

ThreadsView::ThreadsView(Session& session)
    : StateView(session), m_tree(addTree(this, "threads", {tr("Thread"), tr("Stands at")}))
{
    m_tree->setColumnWidth(0, 220);
    connect(m_tree, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem* item) {
        const auto block = parseIndex(item->data(0, blockRole).toString());
        const auto thread = parseIndex(item->data(0, threadRole).toString());
        if (block && thread)
            m_session.setFocus({*block, *thread});
        else if (const int row = m_tree->indexOfTopLevelItem(m_tree->currentItem()); row >= 0)
            QTimer::singleShot(0, this, [this, row] { m_session.selectFrame(static_cast<size_t>(row)); });
    });
}

void ThreadsView::refresh()
{
    m_session.inspector().kernels(
        whileCurrent<std::vector<KernelInfo>>([this](const std::vector<KernelInfo>& kernels, const QString&) {
            m_session.inspector().threadsOfBlock(whileCurrent<std::vector<ThreadRun>>(
                [this, kernels](const std::vector<ThreadRun>& runs, const QString&) { present(kernels, runs); }));
        }));
}

void ThreadsView::present(const std::vector<KernelInfo>& kernels, const std::vector<ThreadRun>& runs)
{
    m_tree->clear();
    const std::optional<Focus> focus = m_session.stop().focus;
    if (!focus) {
        const Stop& stop = m_session.stop();
        if (stop.stack.empty())
            new QTreeWidgetItem(m_tree, {tr("Host"), describePlace(stop.place)});
        for (const StackFrame& frame : stop.stack) {
            const QString place = frame.file.isEmpty()
                                      ? frame.address
                                      : QFileInfo(frame.file).fileName() + ':' + QString::number(frame.line);
            auto* item = new QTreeWidgetItem(m_tree, {frame.function, place});
            item->setSelected(&frame == &stop.stack[stop.selectedFrame]);
        }
        return;
    }
    const auto add = [](QTreeWidgetItem* parent, const QStringList& texts, const Focus& target) {
        auto* item = new QTreeWidgetItem(parent, texts);
        item->setToolTip(1, toolTipText(texts.value(1)));
        item->setData(0, blockRole, formatIndex(target.block));
        item->setData(0, threadRole, formatIndex(target.thread));
        return item;
    };
    for (const KernelInfo& kernel : kernels) {
        auto* top = new QTreeWidgetItem(
            m_tree, {kernel.name, tr("grid %1, block %2").arg(formatIndex(kernel.grid), formatIndex(kernel.block))});
        if (&kernel != &kernels.front())
            continue;
        top->setExpanded(true);
        QTreeWidgetItem* own = add(top, {tr("Block %1").arg(formatIndex(focus->block))}, *focus);
        own->setExpanded(true);
        QHash<qint64, QTreeWidgetItem*> warps;
        for (const ThreadRun& run : runs) {
            const QString state = describePlace(run.place) + (run.wait.isEmpty() ? QString() : ": " + run.wait);
            for (qint64 thread = run.threads.low; thread <= run.threads.high; ++thread) {
                const Focus target{focus->block, indexAt(thread, kernel.block)};
                QTreeWidgetItem*& warp = warps[thread / lanesPerWarp];
                warp = warp ? warp : add(own, {tr("Warp %1").arg(thread / lanesPerWarp), state}, target);
                add(warp, {tr("Lane %1: thread %2").arg(thread % lanesPerWarp).arg(formatIndex(target.thread)), state},
                    target);
                if (target == *focus)
                    warp->setSelected(true);
            }
        }
        auto* others = new QTreeWidgetItem(top, {tr("Other resident blocks")});
        for (const Interval& blocks : kernel.resident) {
            for (qint64 block = blocks.low; block <= blocks.high; ++block) {
                if (const BlockIndex index = indexAt(block, kernel.grid); index != focus->block)
                    add(others, {tr("Block %1").arg(formatIndex(index))}, {index, focus->thread});
            }
        }
        others->setHidden(others->childCount() == 0);
    }
}

MemoryView::MemoryView(Session& session)
    : StateView(session),
      m_space(new QComboBox),
      m_address(new QLineEdit),
      m_dtype(new QComboBox),
      m_text(new QPlainTextEdit)
{
    m_space->addItems({tr("global"), tr("shared"), tr("local")}); // in the order of AddressSpace
    m_address->setObjectName("address");
    m_address->setPlaceholderText(tr("An address, a pointer or an array"));
    m_dtype->setObjectName("dtype");
    m_dtype->addItems({tr("bytes"), "float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "float64",
                       "int32", "int8", "uint32"});
    m_text->setObjectName("memory");
    m_text->setReadOnly(true);
    m_text->setFont(codeFont());
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(4, 2, 4, 2);
    row->setSpacing(4);
    row->addWidget(m_space);
    row->addWidget(m_address, 1);
    row->addWidget(m_dtype);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(row);
    column->addWidget(m_text, 1);
    connect(m_address, &QLineEdit::returnPressed, this, &MemoryView::refresh);
    for (QComboBox* box : {m_space, m_dtype})
        connect(box, &QComboBox::currentIndexChanged, this, &MemoryView::refresh);
}

void MemoryView::refresh()
{
    constexpr int bytesShown = 1024;
    constexpr int rowBytes = 16;
    if (m_address->text().trimmed().isEmpty())
        return m_text->clear();
    m_session.inspector().memory(
        static_cast<AddressSpace>(m_space->currentIndex()), m_address->text(), bytesShown,
        whileCurrent<QByteArray>([this](const QByteArray& bytes, const QString& error) {
            const QString dtype = m_dtype->currentIndex() > 0 ? m_dtype->currentText() : QString();
            const int width = dtypeBits(dtype).value_or(8) / 8;
            QString text = error;
            for (qsizetype at = 0; at + width <= bytes.size(); at += width) {
                quint64 bits = 0;
                std::memcpy(&bits, bytes.constData() + at, static_cast<size_t>(width));
                if (at % rowBytes == 0)
                    text += QStringLiteral("%1+%2 ").arg(at == 0 ? "" : "\n").arg(at, 3, 16, QChar('0'));
                text +=
                    ' '
                    + (dtype.isEmpty() ? QStringLiteral("%1").arg(bits, 2, 16, QChar('0'))
                                       : formatNumber(*decodeNumber(bits, dtype), dtype).rightJustified(3 * width + 1));
            }
            m_text->setPlainText(text);
        }));
}

} // namespace tilescope
