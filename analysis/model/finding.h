#pragma once

#include "analysis/model/diagnostic.h"

namespace tilescope {

/// In the order in which their facts arrive.
enum class Stage { None, Shapes, Layouts, Source, Ptx, Resources, Sass };

/// An alteration of one statement, in terms that do not depend on how the statement is spelled.
struct Change {
    enum class Form {
        Size,    ///< The allocation's dimension `axis` becomes `value`.
        Pad,     ///< The same for this buffer alone, whatever else shares that size.
        Dtype,   ///< The allocation's dtype becomes `value`.
        Keyword, ///< The call's argument `name`, whose position is `axis` if it has one, becomes `value`.
        Clear,   ///< The buffer `name` is cleared before the statement.
        Atomic,  ///< `x[i] += y` becomes an atomic add.
        Select,  ///< The `if` around a lone assignment becomes a choice between two values.
    };

    Form form = Form::Size;
    int site = 0;
    QString name{};
    int axis = -1;
    QString value{};

    bool operator==(const Change&) const = default;
};

struct Remedy {
    std::vector<Change> changes;
    /// If set, the remedy is a guess until the changed kernel has been compiled this far.
    Stage trial = Stage::None;
    /// What arithmetic says of it meanwhile: "would need 147,456 bytes". Without this a guess is not mentioned.
    QString expectation{};

    bool operator==(const Remedy&) const = default;
};

/// What a check has found. It names statements by site, so it stays good while lines move.
struct Finding {
    struct Related {
        int site = 0;
        QString message;

        bool operator==(const Related&) const = default;
    };

    int site = 0;
    Severity severity = Severity::Error;
    QString code{};
    QString message{}; ///< It may hold `lineMark`s.
    std::vector<Related> related{};
    std::vector<Remedy> remedies{}; ///< Alternatives, the best first.
    /// If set, it foretells that the compile fails before this stage, and is withdrawn if it does not.
    Stage failsBefore = Stage::None;
    bool explainsFailure = false; ///< It stands in for the compiler's own message.
    std::shared_ptr<const LayoutConflict> conflict{};
    QString kernel{}; ///< Whose it is, if one compile serves several kernels.

    bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

inline constexpr QChar lineMarkEdge = u'\x1';

/// Stands in a message for the number of the line that the site is on when the message is shown.
inline QString lineMark(int site)
{
    return lineMarkEdge + QString::number(site) + lineMarkEdge;
}

} // namespace tilescope
