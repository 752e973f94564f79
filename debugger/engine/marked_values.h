#pragma once

#include "analysis/layout/tile.h"
#include "analysis/model/compiled.h"

#include <QJsonObject>

namespace tilescope {

/// Says what the words are that each thread of a debug build keeps its named values in, its *marks*.
/// probe/toolchain/value_marks.py makes it.
struct MarkTable {
    /// Each may give its variable another type.
    struct Assignment {
        QString dtype; ///< After a `*`, that of a pointer's elements.
        std::vector<qint64> sizes;
        int count = 0;  ///< Of the elements that a thread holds.
        int stride = 0; ///< Words for each.

        bool operator==(const Assignment&) const = default;
    };
    struct Variable {
        QString name;
        QString file; ///< With the lines of its function.
        Interval lines;
        qint64 word = 0;
        std::vector<Assignment> assignments;
    };
    struct Assigned {
        int variable = 0;
        Assignment assignment;
    };

    static MarkTable fromJson(const QJsonObject& json);

    /// A thread's first words, which `assigned` needs.
    qint64 headerWords() const { return 1 + std::ssize(variables); }
    /// What a thread in those frames can name. The innermost function's variables come first, and hide the others.
    std::vector<Assigned> assigned(const QByteArray& header, const Site& frames) const;

    quint32 id = 0; ///< The first word.
    std::vector<Variable> variables;
};

/// A marked value, put together from its threads' words.
struct MarkedTile {
    Tile layout;
    std::vector<std::optional<quint64>> bits; ///< In row-major order.
};

/// `words` has the variable's own, for each of those threads.
MarkedTile gather(const MarkTable::Assignment& assignment, const std::vector<int>& threads,
                  const QByteArrayList& words);

/// 0 beyond their end.
quint32 wordAt(const QByteArray& words, qint64 index);

} // namespace tilescope
