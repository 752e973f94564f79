#pragma once

#include <QString>

namespace tilescope {

/// An argument's code, taken apart for an editor that suits it.
struct ArgumentForm {
    enum class Sort { Code, Flag, Dtype, Tensor };

    Sort sort = Sort::Code;
    bool isOn = false;
    QString shape{}; ///< `128, 64`
    QString dtype{};
    QString spelling{}; ///< Of a dtype, with `%1` for its name: `"%1"` or `T.%1`.

    static ArgumentForm of(const QString& code);
    /// Empty for `Sort::Code`.
    QString code() const;
};

} // namespace tilescope
