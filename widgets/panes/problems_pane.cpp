#include "widgets/panes/problems_pane.h"

#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "widgets/project/kernels_model.h"
#include "widgets/style/caption.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QComboBox>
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
      m_scope(new QComboBox),
      m_status(new Caption("muted")),
      m_pages(new QStackedWidget),
      m_list(new QListView),
      m_empty(new Notice(Notice::Form::Page)),
      m_actions(new Notice(Notice::Form::Banner))
{
    m_list->setObjectName("problems");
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

    m_scope->addItems({tr("This file"), tr("Whole project")});
    m_scope->setAccessibleName(tr("Whose problems to show"));
    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(6, 2, 6, 2);
    heading->setSpacing(10);
    heading->addWidget(m_scope);
    heading->addWidget(m_status, 1);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(m_pages, 1);
    column->addWidget(m_actions);

    const auto choose = [this](const QModelIndex& index) {
        emit placeChosen(Location(m_model.location(index.row())), m_model.offset(index.row()));
    };
    connect(m_scope, &QComboBox::currentIndexChanged, this, [this] {
        emit scopeChanged();
        showProblems();
    });
    connect(m_list, &QListView::clicked, this, choose);
    connect(m_list, &QListView::activated, this, choose);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this, &ProblemsPane::offerActions);
    setSnapshot(nullptr);
}

void ProblemsPane::setSnapshot(const SnapshotPtr& snapshot)
{
    m_snapshot = snapshot;
    showProblems();
}

bool ProblemsPane::showsProject() const
{
    return m_scope->currentIndex() == 1;
}

void ProblemsPane::setFiles(const QMap<QString, FileSummary>& files)
{
    m_files = files;
    if (showsProject())
        showProblems();
}

void ProblemsPane::showProblems()
{
    const QString document = m_snapshot ? m_snapshot->path : QString();
    QMap<QString, FileSummary> files = showsProject() ? m_files : QMap<QString, FileSummary>();
    std::vector<FileSummary::Problem>& own = files[document].problems = {};
    for (Diagnostic& diagnostic : m_snapshot ? diagnostics(*m_snapshot) : std::vector<Diagnostic>()) {
        if (!showsProject() || diagnostic.severity != Severity::Note)
            own.push_back({{document, m_snapshot->text().lineAt(diagnostic.range.begin)}, std::move(diagnostic)});
    }
    std::vector<FileSummary::Problem> problems;
    for (const FileSummary& file : std::as_const(files))
        problems.insert(problems.end(), file.problems.begin(), file.problems.end());
    m_model.setProblems(std::move(problems), document);
    m_pages->setCurrentIndex(m_model.rowCount() > 0 ? 1 : 0);
    setFocusProxy(m_model.rowCount() > 0 ? static_cast<QWidget*>(m_list) : m_scope);
    m_status->setText(showsProject() ? describeSurvey(m_files) : QString());
    m_empty->present(whyEmpty());
    offerActions();
}

QString ProblemsPane::whyEmpty() const
{
    if (showsProject())
        return tr("No problems in the kernels that have been compiled");
    if (!m_snapshot || m_snapshot->isUnread)
        return m_snapshot ? whyMissing(*m_snapshot, nullptr, Stage::None) : tr("No file is open");
    if (!m_snapshot->isSettled())
        return tr("No problems so far");
    const auto isCompiled = [](const KernelState& kernel) { return static_cast<bool>(kernel.current); };
    return std::ranges::all_of(m_snapshot->kernels, isCompiled)
               ? tr("No problems")
               : tr("No problems in the text. Not every kernel has been compiled");
}

void ProblemsPane::offerActions()
{
    if (m_model.rowCount() == 0)
        return m_actions->present({});
    const auto& [location, problem] = m_model.problem(std::max(m_list->currentIndex().row(), 0));
    const bool isHere = m_snapshot && location.file == m_snapshot->path;
    std::vector<Choice> choices;
    for (const Fix& fix : isHere ? problem.fixes : std::vector<Fix>())
        choices.push_back({fontMetrics().elidedText(fix.title, Qt::ElideMiddle, 200),
                           [this, edit = fix.edit] { emit fixChosen(edit); }});
    if (isHere && problem.conflict)
        choices.push_back({tr("Layouts"), [this] { emit conflictChosen(); }});
    if (!problem.detail.isEmpty())
        choices.push_back({tr("Details"), [this, detail = problem.detail] { showDetail(detail); }});
    choices.push_back({tr("Explain"), [this, code = problem.code] { emit explanationRequested(code); }});
    m_actions->present(problem.code, choices);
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
