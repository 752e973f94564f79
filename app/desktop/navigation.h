#pragma once

#include "analysis/runtime/jobs/task.h"
#include "app/desktop/file_commands.h"
#include "widgets/project/locator.h"

namespace tilescope {

/// The Go menu: every jump to another place, and the way back.
class Navigation : public DeskPart {
    Q_OBJECT

public:
    Navigation(const Desk& desk, FileCommands& files);

    void buildMenu(QMenu* menu);
    /// Line 0 leaves the cursor where it is in that file. Column 0 is the line's first word.
    void jump(const Location& location, int column = 0);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Stop {
        Location location;
        int column = 0;

        bool operator==(const Stop&) const = default;
    };

    std::optional<Stop> here() const;
    bool visit(const Stop& stop);
    void travel(std::vector<Stop>& from, std::vector<Stop>& to);
    void jumpToOffset(int offset);
    void goToDefinition(DocumentPage& page);
    void goToProblem(DocumentPage& page, bool forward);
    Locator::Offer offer(Locator::Scope scope);
    void addCommands(const QList<QAction*>& actions, const QString& menu, std::vector<Destination>& places);
    void choose(const Destination& place, int column);
    void lookFor(const QString& name, bool isOfCompiler);

    FileCommands& m_files;
    Locator* m_locator;
    QList<QPointer<QAction>> m_commands; ///< A command's place has its index here for a line.
    std::vector<Stop> m_behind;
    std::vector<Stop> m_ahead;
    Task m_resolving;
};

} // namespace tilescope
