#include "widgets/panes/problems_pane.h"

#include "analysis/ide/diagnostics.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QListView>
#include <QPlainTextEdit>
#include <QStackedWidget>
#include <QStyledItemDelegate>

namespace tilescope {
namespace {

/// A list asks for a row's height at one width to place it and at another to paint it, which cuts its last line off.
class FullWidthDelegate : public QStyledItemDelegate {
public:
    explicit FullWidthDelegate(QListView* view) : QStyledItemDelegate(view), m_view(view) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyleOptionViewItem fitted = option;
        fitted.rect = {0, 0, m_view->viewport()->width() - 2 * m_view->spacing(), 1};
        return QStyledItemDelegate::sizeHint(fitted, index);
    }

private:
    QListView* m_view;
};

} // namespace

ProblemsPane::ProblemsPane(QWidget* parent)
    : QWidget(parent),
      m_pages(new QStackedWidget),
      m_list(new QListView),
      m_empty(new Notice(Notice::Form::Page)),
      m_actions(new Notice(Notice::Form::Banner))
{
    m_list->setModel(&m_model);
    m_list->setWordWrap(true);
    m_list->setItemDelegate(new FullWidthDelegate(m_list));
    m_list->setTextElideMode(Qt::ElideNone);
    m_list->setResizeMode(QListView::Adjust);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_list->setSpacing(3);
    m_list->setIconSize({16, 16});
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_list);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_pages, 1);
    column->addWidget(m_actions);

    const auto choose = [this](const QModelIndex& index) {
        emit placeChosen(m_model.location(index.row()), m_model.offset(index.row()));
    };
    connect(m_list, &QListView::clicked, this, choose);
    connect(m_list, &QListView::activated, this, choose);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this, &ProblemsPane::offerActions);
    setSnapshot(nullptr);
}

void ProblemsPane::setSnapshot(const SnapshotPtr& snapshot)
{
    m_model.setSnapshot(snapshot);
    m_pages->setCurrentIndex(m_model.rowCount() > 0 ? 1 : 0);
    m_empty->present(!snapshot               ? tr("No file is open")
                     : snapshot->isUnread    ? whyMissing(*snapshot, nullptr, Stage::None)
                     : snapshot->isSettled() ? tr("No problems")
                                             : tr("No problems so far"));
    offerActions();
}

void ProblemsPane::offerActions()
{
    std::vector<Choice> choices;
    const Diagnostic* problem =
        m_model.rowCount() > 0 ? &m_model.problem(std::max(m_list->currentIndex().row(), 0)) : nullptr;
    for (const Fix& fix : problem ? problem->fixes : std::vector<Fix>())
        choices.push_back({fontMetrics().elidedText(fix.title, Qt::ElideMiddle, 200),
                           [this, edit = fix.edit] { emit fixChosen(edit); }});
    if (problem && problem->conflict)
        choices.push_back({tr("Layouts"), [this] { emit conflictChosen(); }});
    if (problem && !problem->detail.isEmpty())
        choices.push_back({tr("Details"), [this, detail = problem->detail] { showDetail(detail); }});
    m_actions->present(choices.empty() ? QString() : problem->code, choices);
}

void ProblemsPane::showDetail(const QString& detail)
{
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("What the compiler said"));
    auto* text = new QPlainTextEdit(detail);
    text->setReadOnly(true);
    text->setFont(codeFont());
    text->moveCursor(QTextCursor::End);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(text);
    column->addWidget(buttons);
    dialog->resize(900, 520);
    dialog->show();
}

} // namespace tilescope
