#pragma once

#include "widgets/style/notices.h"

#include <QIcon>

#include <map>

class QTreeWidget;

namespace tilescope {

/// What the window shows while no file is open.
class WelcomePage : public QFrame {
    Q_OBJECT

public:
    struct Entry {
        QIcon icon;
        QString name;
        QString detail;
        std::function<void()> act{};
    };
    enum class Section { Examples, Recent, Machine };

    explicit WelcomePage(const std::vector<Choice>& buttons, QWidget* parent = nullptr);

    void setEntries(Section section, std::vector<Entry> entries);

signals:
    void shownChanged(bool isShown);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    struct List {
        QTreeWidget* view = nullptr;
        std::vector<Entry> entries;
    };

    std::map<Section, List> m_lists;
};

} // namespace tilescope
