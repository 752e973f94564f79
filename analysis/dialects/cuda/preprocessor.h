#pragma once

#include "analysis/syntax/cpp_file.h"

#include <QHash>

namespace tilescope::cuda {

struct Macro {
    QByteArray body;
    Range name{}; ///< Empty for one that the compiler or a flag defines.
    Range bodyRange{};
    int until = std::numeric_limits<int>::max(); ///< Where it is undefined or defined anew.
    bool takesArguments = false;
};

/// A file as the compiler would see it, with every offset kept. Included files are not read: what they define is among
/// `predefined` if `knowsHeaders`, and until then a branch that depends on it is taken as a guess.
class Preprocessed {
public:
    Preprocessed(const CppFile& file, const QHash<QByteArray, QByteArray>& predefined, bool knowsHeaders);

    /// Without directives and the branches that are not taken. Macros are not expanded.
    const QByteArray& code() const { return m_code; }
    const QHash<QByteArray, std::vector<Macro>>& macros() const { return m_macros; }
    /// The definition that holds at `offset`; null if there is none.
    const Macro* macro(const QByteArray& name, int offset) const;
    /// With the macros that take no arguments replaced, as far as a bounded number of steps goes.
    QByteArray expand(const QByteArray& expression, int offset) const;
    /// Whether the code at `offset` stands in a branch that a header could turn off.
    bool isGuessed(int offset) const;

private:
    struct Branch {
        bool isActive = false;
        bool isSettled = false; ///< No later branch of this `#if` can be taken.
        bool isGuessed = false;
    };

    void obey(Range directive);
    bool holds(const QByteArray& word, const QByteArray& condition, int offset) const;

    bool headersMayDecide(const QByteArray& condition, int offset) const;
    bool isActive() const { return m_branches.empty() || m_branches.back().isActive; }

    QByteArray m_code;
    QHash<QByteArray, std::vector<Macro>> m_macros;
    std::vector<Branch> m_branches;
    std::vector<Range> m_guessed;
    bool m_knowsHeaders;
    bool m_hasOwnHeaders = false;
};

} // namespace tilescope::cuda
