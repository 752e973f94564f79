#pragma once

#include <QLabel>

namespace tilescope {

/// Plain text on a fixed number of lines, which never widens its pane. What has no room flows on to the next line,
/// then ends in an ellipsis, and the tool tip has it all.
class Caption : public QLabel {
    Q_OBJECT

public:
    explicit Caption(const char* role = nullptr, int lines = 1);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }
    /// As they are painted.
    QStringList shownLines() const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    int m_lines;
};

} // namespace tilescope
