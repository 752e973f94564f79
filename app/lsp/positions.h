#pragma once

#include "analysis/base/source_text.h"

#include <QJsonObject>

namespace tilescope::lsp {

/// What a position's `character` counts.
enum class Unit { Utf8, Utf16, Utf32 };

/// A text as the client has it, and the way between its positions and the offsets of analysis, which never sees a
/// byte order mark. Whatever lies outside the text is moved to the nearest place inside it.
class Positions {
public:
    Positions(const QByteArray& utf8, Unit unit);

    /// For analysis.
    QByteArray bytes() const { return m_text.bytes().mid(m_skipped); }
    /// Applies one of a `didChange`'s changes.
    void change(const QJsonValue& change);

    /// These two throw an RpcError for what is no position or range.
    int offsetOf(const QJsonValue& position) const;
    Range rangeOf(const QJsonValue& range) const;

    struct Place {
        int line = 0;
        int character = 0;
    };
    Place placeOf(int offset) const;
    QJsonObject toJson(int offset) const;
    QJsonObject toJson(Range range) const;

private:
    int unitsOf(char byte) const;
    int rawOffsetOf(const QJsonValue& position) const;

    SourceText m_text;
    Unit m_unit;
    int m_skipped = 0;
};

} // namespace tilescope::lsp
