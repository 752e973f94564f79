#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// What the index keeps of one Python file.
struct Module {
    /// A function, a class or a variable of the top level.
    struct Symbol {
        QString name;         ///< Empty for the statements that run when the file does.
        QSet<QString> uses{}; ///< Names with their attributes: `ops.norm.forward`.
        bool isDefinition = false;
        QString operatorName{}; ///< `torch.ops.lib.norm`, if a decorator registers it as `lib::norm`.
    };

    /// A function or a class, at any depth.
    struct Definition {
        QString name;
        QString container; ///< The definition of the top level that it is in.
        int line = 0;
        bool isClass = false;
    };

    struct Kernel {
        const Dialect* dialect = nullptr;
        QString name;
        QStringList path;
        int line = 0;
        bool isHelper = false;
        QStringList unrecorded{}; ///< The parameters whose values are not to be stored.
    };

    /// By the name that is bound: a dotted path, which starts with dots if it is relative. Under `*`, the modules
    /// of which all is imported.
    QMultiHash<QString, QString> imports;
    std::vector<Symbol> symbols{{}};
    std::vector<Definition> definitions;
    std::vector<Kernel> kernels;
    bool hasMainGuard = false;
    /// Of all that can change how kernels are called: not of comments, nor of device code.
    quint64 digest = 0;
};

using ModulePtr = std::shared_ptr<const Module>;

/// Only a file that may define kernels is parsed. It never fails.
ModulePtr readModule(const QByteArray& utf8, std::span<const Dialect* const> dialects);

} // namespace tilescope
