#include "widgets/project/locator.h"

#include "widgets/style/table.h"
#include "widgets/style/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QFileInfo>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeWidget>

namespace tilescope {
namespace {

constexpr size_t mostPlacesListed = 200;
constexpr int placesInSight = 14;
/// In the order of Scope.
constexpr std::array<const char*, 4> scopeMarks{"", "@", ":", ">"};

QIcon iconOf(Destination::Form form)
{
    switch (form) {
    case Destination::Form::Kernel:
        return icon("grid", &Theme::accent);
    case Destination::Form::File:
        return icon("file");
    case Destination::Form::Buffer:
        return icon("tile");
    case Destination::Form::Command:
        return {};
    default:
        return icon("function");
    }
}

} // namespace

Locator::Locator(QWidget* window, std::function<Offer(Scope)> source)
    : QFrame(window),
      m_source(std::move(source)),
      m_field(new QLineEdit),
      m_list(new QTreeWidget),
      m_status(plainLabel({}, "muted"))
{
    setProperty("role", "popup");
    m_field->setPlaceholderText(tr("A file, a kernel or a function.  @ in this file   : line   > command"));
    flatten(m_list);
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setFocusPolicy(Qt::NoFocus);
    steerFrom(m_field, m_list);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 6, 6, 6);
    column->addWidget(m_field);
    column->addWidget(m_list);
    column->addWidget(m_status);
    hide();

    connect(m_field, &QLineEdit::textEdited, this, [this] {
        m_isChosen = false;
        filter();
    });
    connect(m_field, &QLineEdit::returnPressed, this, &Locator::choose);
    connect(m_list, &QTreeWidget::itemClicked, this, &Locator::choose);
    connect(qApp, &QApplication::focusChanged, this, [this](const QWidget*, const QWidget* focused) {
        if (focused && focused != m_field)
            hide();
    });
}

Locator::Scope Locator::scope() const
{
    const auto* const mark = std::ranges::find(scopeMarks, m_field->text().left(1));
    return mark == scopeMarks.end() ? Scope::Project : static_cast<Scope>(mark - scopeMarks.begin());
}

void Locator::open(Scope scope, const QString& text)
{
    if (isHidden())
        m_returnsTo = QApplication::focusWidget();
    m_isChosen = false;
    m_field->setText(scopeMarks.at(static_cast<size_t>(scope)) + text);
    show();
    raise();
    m_field->setFocus();
    m_offeredFor.reset();
    filter();
}

void Locator::refreshIncomplete()
{
    if (isHidden() || m_offer.isComplete)
        return;
    m_offeredFor.reset();
    filter();
    if (m_isChosen)
        choose();
}

void Locator::filter()
{
    if (std::exchange(m_offeredFor, scope()) != scope())
        m_offer = m_source(scope());
    static const QRegularExpression withLine(R"(^[@>]?(.*?)(?::(\d*)(?::(\d*))?)?$)");
    const auto parts = withLine.match(m_field->text().trimmed());
    m_line = parts.captured(2).toInt();
    m_column = parts.captured(3).toInt();
    // A path from a traceback may lead out of the project.
    if (const QFileInfo file(parts.captured(1)); file.isAbsolute() && file.isFile() && scope() == Scope::Project) {
        m_offer = {
            {{Destination::Form::File, file.fileName(), file.filePath(), {QDir::cleanPath(file.filePath()), 0}}}};
        m_offeredFor.reset();
    }
    m_shown = rankPlaces(m_offer.places, parts.captured(1), mostPlacesListed);

    m_list->clear();
    for (const size_t index : m_shown) {
        const Destination& place = m_offer.places[index];
        auto* row = new QTreeWidgetItem(m_list, {place.name, place.detail});
        row->setIcon(0, iconOf(place.form));
        row->setForeground(1, theme().muted);
    }
    m_list->setCurrentItem(m_list->topLevelItem(0));
    m_list->setVisible(!m_shown.empty());
    m_list->setFixedHeight(std::min(placesInSight, m_list->topLevelItemCount())
                           * std::max(m_list->sizeHintForRow(0), 0));
    m_status->setText(scope() == Scope::Line ? tr("Type the number of a line")
                      : !m_offer.isComplete  ? tr("Reading the project...")
                      : m_shown.empty()      ? tr("Nothing has such a name")
                                             : QString());
    m_status->setVisible(!m_status->text().isEmpty());

    const int width = std::min(820, parentWidget()->width() - 40);
    m_list->resizeColumnToContents(0);
    m_list->setColumnWidth(0, std::clamp(m_list->columnWidth(0) + 16, width / 3, width * 3 / 5));
    layout()->activate();
    setGeometry((parentWidget()->width() - width) / 2, 30, width, sizeHint().height());
}

void Locator::choose()
{
    m_isChosen = !m_offer.isComplete;
    if (m_isChosen || (scope() == Scope::Line ? m_line == 0 : m_shown.empty()))
        return;
    Destination place = scope() == Scope::Line ? Destination() : m_offer.places[m_shown[m_list->currentIndex().row()]];
    if (m_line > 0 && place.form != Destination::Form::Command)
        place.location.line = m_line;
    dismiss();
    emit chosen(place, m_column);
}

void Locator::dismiss()
{
    if (m_returnsTo)
        m_returnsTo->setFocus();
    hide();
}

void Locator::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape)
        dismiss();
}

} // namespace tilescope
