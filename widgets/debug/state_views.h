#pragma once

#include "debugger/session/session.h"

#include <QPointer>
#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QTreeWidget;
class QTreeWidgetItem;

namespace tilescope {

/// A view of the stopped program. It reads only while it is in sight, since each read costs the GPU a round trip.
class StateView : public QWidget {
    Q_OBJECT

public:
    explicit StateView(Session& session);

    /// Reads what it has missed, if it is in sight now.
    void catchUp();

protected:
    virtual void refresh() = 0;
    void showEvent(QShowEvent* event) override;

    /// Drops the answer if this view has gone, or the program has moved on since the question.
    template<typename T>
    Answer<T> whileCurrent(const Answer<T>& answer)
    {
        return [answer, self = QPointer(this), asked = m_generation](T value, const QString& error) {
            if (self && self->m_generation == asked)
                answer(std::move(value), error);
        };
    }

    Session& m_session;

private:
    void outdate();

    int m_generation = 0;
    bool m_isOutdated = false;
};

/// Locals with watches above them, or registers. Values that have changed since the last stop are marked.
class VariablesView : public StateView {
    Q_OBJECT

public:
    enum class Content { Locals, Registers };

    VariablesView(Session& session, Content content);

private:
    void refresh() override;
    void expand(const QTreeWidgetItem* item);
    void present();
    void addItem(QTreeWidgetItem* parent, const Variable& variable, const QString& path);

    Content m_content;
    QTreeWidget* m_tree;
    std::vector<Variable> m_watches;
    std::vector<Variable> m_variables;
    QHash<QString, QString> m_earlier; ///< Values by path, at the last stop and at this one.
    QHash<QString, QString> m_present;
    QHash<QString, std::vector<Variable>> m_parts; ///< By handle, those that have been asked for at this stop.
    QSet<QString> m_expanded;
    int m_stop = 0;
};

/// Kernels, their resident blocks, and the warps and lanes of the focused block. A click moves the focus. On the
/// host it is the stack, and a click selects a frame.
class ThreadsView : public StateView {
    Q_OBJECT

public:
    explicit ThreadsView(Session& session);

private:
    void refresh() override;
    void present(const std::vector<KernelInfo>& kernels, const std::vector<ThreadRun>& runs);

    QTreeWidget* m_tree;
};

class MemoryView : public StateView {
    Q_OBJECT

public:
    explicit MemoryView(Session& session);

private:
    void refresh() override;

    QComboBox* m_space;
    QLineEdit* m_address;
    QComboBox* m_dtype;
    QPlainTextEdit* m_text;
};

} // namespace tilescope
