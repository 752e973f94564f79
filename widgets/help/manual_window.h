#pragma once

#include <QTextBrowser>

namespace tilescope {

/// Shows the pages of docs/, which are compiled into the program.
class ManualView : public QTextBrowser {
    Q_OBJECT

public:
    explicit ManualView(QWidget* parent = nullptr);

    QVariant loadResource(int type, const QUrl& name) override;

protected:
    void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override;

private:
    void dress();
};

/// The manual, with its contents beside it.
class ManualWindow : public QWidget {
    Q_OBJECT

public:
    explicit ManualWindow(QWidget* parent);

    /// `diagnostics.md#tl010`
    void open(const QString& page);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    ManualView* m_view;
    QWidget* m_side; ///< A narrow window does without it.
};

} // namespace tilescope
