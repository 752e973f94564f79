#pragma once

#include "analysis/snapshot/static_analysis.h"

namespace tilescope {

/// A kernel with its arguments and target: all that a compile depends on, besides the tools and the files that it
/// imports.
struct Variant {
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

    /// All but its text, as one string.
    QString settings() const;
    /// The same for two variants that differ only in comments, spacing and the lines that statements stand on.
    QByteArray identity() const;
    /// The furthest stage that there is for the target.
    Stage finalStage() const;
    probe::Request toMessage(Stage lastStage, const probe::Texts& unsaved, bool expectsEdits) const;
};

Variant variantOf(const QString& path, const SourceFile& file, const KernelPlan& kernel);

/// Adds what one of the probe's events says. Returns false for an event that carries no facts.
bool applyEvent(const Variant& variant, const probe::Event& event, Compiled& compiled);

} // namespace tilescope
