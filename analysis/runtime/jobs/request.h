#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// All that one compile depends on, besides the tools and the files that it imports.
struct CompileRequest {
    const Dialect* dialect = nullptr;
    QString path;
    QStringList kernel;
    QByteArray text; ///< The slice, on its own lines.
    StatementMarks marks;
    QMap<QString, QString> arguments;
    QMap<QString, QString> options;
    Target target;
    QStringList targetSpellings{}; ///< The `target=` values in the file, for the compiler to judge.
    ScriptState state{};
    QStringList unused{}; ///< The parameters of the functions around the kernel that get no value.

    /// The same for two requests that differ only in comments, spacing and the lines that statements stand on.
    QByteArray identity() const;
    /// The furthest stage that there is for the target.
    Stage finalStage() const;
    probe::Request toMessage(Stage lastStage, const probe::Texts& unsaved) const;
};

/// Adds what one of the probe's events says. Returns false for an event that carries no facts.
bool applyEvent(const CompileRequest& request, const probe::Event& event, Compiled& compiled);

} // namespace tilescope
