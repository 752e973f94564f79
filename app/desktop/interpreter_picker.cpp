#include "app/desktop/interpreter_picker.h"

#include "analysis/runtime/hosts/interpreter.h"

#include <QFileDialog>
#include <QMenu>
#include <QStatusBar>
#include <QToolButton>

namespace tilescope {

InterpreterPicker::InterpreterPicker(const Desk& desk, FileCommands& files)
    : DeskPart(desk), m_files(files), m_button(new QToolButton), m_menu(new QMenu(tr("P&ython"), &m_window))
{
    m_button->setObjectName("interpreter");
    m_button->setMenu(m_menu);
    m_button->setPopupMode(QToolButton::InstantPopup);
    m_button->setFocusPolicy(Qt::NoFocus);
    m_window.statusBar()->addPermanentWidget(m_button);
    connect(m_menu, &QMenu::aboutToShow, this, &InterpreterPicker::fillMenu);
    connect(&m_files, &FileCommands::termsChanged, this, &InterpreterPicker::showPresent);
    connect(&m_tabs, &DocumentTabs::currentChanged, this, &InterpreterPicker::showPresent);
    connect(&m_workspace, &Workspace::changed, this, [this](const QString& path) {
        const DocumentPage* page = m_tabs.current();
        if (page && page->path() == path && page->snapshot()->options != m_shownFor)
            showPresent();
    });
    showPresent();
}

QString InterpreterPicker::present() const
{
    const DocumentPage* page = m_tabs.current();
    return page ? interpreterFor(page->snapshot()->options, page->path()).python : m_files.pythonInFolder();
}

void InterpreterPicker::showPresent()
{
    m_shownFor = m_tabs.current() ? m_tabs.current()->snapshot()->options : Options();
    const QString python = present();
    m_button->setEnabled(!m_shownFor.host); // a host's Python is in its settings
    m_menu->setEnabled(!m_shownFor.host);
    m_button->setText(
        m_button->fontMetrics().elidedText(python.section('/', -3), Qt::ElideMiddle, 190).replace('&', "&&"));
    m_button->setToolTip(toolTipText(tr("Kernels are compiled by %1. Click to choose another Python").arg(python)));
}

void InterpreterPicker::fillMenu()
{
    m_menu->clear();
    const QString chosen = m_files.chosenPython().isEmpty() ? QString() : m_files.pythonInFolder();
    const auto add = [&](const QString& text, const QString& python) {
        QAction* action = m_menu->addAction(text, this, [this, python] { m_files.choosePython(python); });
        action->setCheckable(true);
        action->setChecked(python == chosen);
    };
    add(tr("Find It Automatically"), {});
    QStringList known = knownInterpreters(m_files.folder()) << present() << chosen;
    known.removeAll({});
    known.removeDuplicates();
    for (const QString& python : known)
        add(QString(python).replace('&', "&&"), python);
    m_menu->addAction(tr("Browse..."), this, [this] {
        const QString python = QFileDialog::getOpenFileName(&m_window, tr("Python interpreter"), present(), {}, nullptr,
                                                            QFileDialog::DontResolveSymlinks);
        if (!python.isEmpty())
            m_files.choosePython(python);
    });
}

} // namespace tilescope
