#pragma once

#include "analysis/listing/instruction_mix.h"

#include <QWidget>

namespace tilescope {

/// The instructions of one Python line: a bar divided by class, and the commonest opcodes.
class MixBar : public QWidget {
    Q_OBJECT

public:
    explicit MixBar(QWidget* parent = nullptr);

    void setMix(const QString& title, const InstructionMix& mix);
    const InstructionMix& mix() const { return m_mix; }
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_title;
    InstructionMix m_mix;
};

} // namespace tilescope
