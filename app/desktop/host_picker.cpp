#include "app/desktop/host_picker.h"

#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "widgets/style/theme.h"

#include <QFileInfo>
#include <QInputDialog>
#include <QMenu>
#include <QToolButton>

namespace tilescope {
namespace {

QString briefState(const RemoteHost& host)
{
    const std::optional<Target>& gpu = host.facts().gpu;
    switch (host.state()) {
    case RemoteHost::State::Connecting:
        return HostPicker::tr("connecting...");
    case RemoteHost::State::Ready:
        return gpu ? gpu->gpu : HostPicker::tr("no GPU");
    case RemoteHost::State::Failed:
        return HostPicker::tr("failed");
    case RemoteHost::State::Closed:
        break;
    }
    return HostPicker::tr("not connected");
}

QString titleOf(const HostSpec& spec)
{
    return QStringLiteral("%1: %2").arg(spec.name, briefState(*RemoteHost::of(spec))).replace('&', "&&");
}

} // namespace

HostPicker::HostPicker(const Desk& desk, FileCommands& files)
    : DeskPart(desk), m_files(files), m_button(new QToolButton), m_menu(new QMenu(tr("&Host"), &m_window))
{
    m_button->setObjectName("host");
    m_button->setMenu(m_menu);
    m_button->setPopupMode(QToolButton::InstantPopup);
    m_button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_button->setFocusPolicy(Qt::NoFocus);
    m_button->setMaximumWidth(260);
    connect(m_menu, &QMenu::aboutToShow, this, &HostPicker::fillMenu);
    connect(&m_files, &FileCommands::termsChanged, this, &HostPicker::follow);
    connect(&m_tabs, &DocumentTabs::currentChanged, this, &HostPicker::follow);
    connect(&m_workspace, &Workspace::changed, this, [this](const QString& path) {
        const DocumentPage* page = m_tabs.current();
        const SnapshotPtr snapshot = page && page->path() == path ? m_workspace.snapshot(path) : nullptr;
        if (snapshot && (snapshot->options.host != m_shown || snapshot->options.mayRun != m_mayRun))
            follow();
    });
    follow();
}

Options HostPicker::present() const
{
    const DocumentPage* page = m_tabs.current();
    Options options = page ? page->options() : m_files.optionsInFolder();
    const QString root = projectRootOf(page ? page->path() : m_files.folder());
    options.project = root.isEmpty() ? nullptr : readProject(root, isInside(root, options.environmentHomes));
    options.host = resolveHost(options.host, options.project.get());
    return options;
}

void HostPicker::follow()
{
    const Options options = present();
    m_shown = options.host;
    m_mayRun = options.mayRun;
    disconnect(m_following);
    if (m_shown)
        m_following = connect(RemoteHost::of(m_shown), &RemoteHost::changed, this, &HostPicker::showState);
    showState();
}

void HostPicker::showState()
{
    using enum RemoteHost::State;
    const RemoteHost* host = RemoteHost::of(m_shown);
    const RemoteHost::State state = host ? host->state() : Closed;
    m_button->setText(host ? titleOf(*m_shown) : tr("This machine"));
    m_button->setIcon(icon("host", state == Ready        ? &Theme::good
                                   : state == Failed     ? &Theme::error
                                   : state == Connecting ? &Theme::warning
                                                         : &Theme::muted));
    QStringList lines{tr("Where kernels are compiled, run and debugged. Click to choose another host")};
    if (host)
        lines += {m_shown->command.join(' '), state == Ready ? host->facts().python + ", " + host->facts().system : "",
                  m_mayRun ? host->message() : tr("It is used once the folder is trusted.")};
    lines.removeAll({});
    m_button->setToolTip(toolTipText(lines.join('\n')));

    const QString complaint = state == Failed ? host->message() : QString();
    const QString earlier = std::exchange(m_complaint, complaint);
    if (complaint != earlier && !complaint.isEmpty())
        m_messages.complain(complaint, {{tr("Connect Again"), [this] { connectAgain(); }},
                                        {tr("Use This Machine"), [this] { m_files.chooseHost({}); }}});
    else if (complaint != earlier && m_messages.text() == earlier)
        m_messages.present({});
}

void HostPicker::fillMenu()
{
    m_menu->clear();
    const Options options = present();
    const QString chosen = options.host ? options.host->name : QString();
    const auto add = [&](const QString& text, const QString& name) {
        QAction* action = m_menu->addAction(text, this, [this, name] { choose(name); });
        action->setCheckable(true);
        action->setChecked(name == chosen);
    };
    add(tr("This machine"), {});
    QStringList names = hostNames(options.project.get()) << chosen;
    names.removeAll({});
    names.removeDuplicates();
    for (const QString& name : names)
        add(titleOf(name == chosen ? *options.host : *resolveHost(HostSpec{name}, options.project.get())), name);
    m_menu->addSeparator();
    if (options.host && options.mayRun && RemoteHost::of(options.host)->state() == RemoteHost::State::Failed)
        m_menu->addAction(tr("Connect Again"), this, &HostPicker::connectAgain);
    m_menu->addAction(tr("Connect by SSH..."), this, &HostPicker::askForAddress);
    m_menu->addAction(tr("Edit Your Hosts"), this, &HostPicker::editHosts);
}

void HostPicker::choose(const QString& name)
{
    RemoteHost* earlier = RemoteHost::of(m_shown);
    m_files.chooseHost(name);
    if (earlier && earlier != RemoteHost::of(m_shown) && !m_tabs.current())
        earlier->closeIfUnused(); // with a document, the workspace has seen to that
    connectAgain();
}

void HostPicker::askForAddress()
{
    const QString given =
        QInputDialog::getText(&m_window, tr("Connect by SSH"), tr("[USER@]NAME, as you would give it to ssh"))
            .trimmed();
    const QString name = given.startsWith("ssh://") ? given : "ssh://" + given;
    if (given.isEmpty())
        return;
    if (const QString error = resolveHost(HostSpec{name}, nullptr)->error; error.isEmpty())
        choose(name);
    else
        m_messages.complain(error);
}

void HostPicker::editHosts()
{
    const QByteArray example = "# [hosts.box]\n# command = [\"ssh\", \"gpu1\"]\n# python = \"/opt/venv/bin/python\"\n";
    const QString path = ownHostsFile();
    if (const QString error = QFileInfo::exists(path) ? QString() : storeFile(path, example); error.isEmpty())
        m_files.openFile(path);
    else
        m_messages.complain(error);
}

void HostPicker::connectAgain()
{
    if (RemoteHost* host = m_mayRun ? RemoteHost::of(m_shown) : nullptr) {
        host->forgetFailure();
        host->whenReady(this, [](const QString& /*error*/) {}); // the workspace follows, and so do we
    }
}

} // namespace tilescope
