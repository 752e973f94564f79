#pragma once

#include "analysis/runtime/workspace/survey.h"
#include "app/desktop/file_commands.h"

namespace tilescope {

/// What goes over the whole project: searches, and the survey behind the Kernels and Problems panes.
class ProjectCommands : public DeskPart {
    Q_OBJECT

public:
    ProjectCommands(const Desk& desk, FileCommands& files);

    void buildMenu(QMenu* menu);

private:
    using Search =
        std::function<std::vector<Match>(const QStringList& files, const TextReader&, const std::stop_token&)>;

    void findReferences(DocumentPage& page);
    void startSearch(const QString& subject, Search search);
    void runSearch();
    void updateSurvey();
    void showSurvey();

    FileCommands& m_files;
    Survey m_survey;
    QString m_subject;
    Search m_waitingSearch; ///< It needs the index.
    Task m_searching;
};

} // namespace tilescope
