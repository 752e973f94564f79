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
    QJsonObject toJson(Stage lastStage) const;
};

/// Adds what one of the probe's events says. Returns false for an event that carries no facts.
bool applyEvent(const CompileRequest& request, const QJsonObject& event, Compiled& compiled);

/// What `torch.cuda` should say of the target's model in the probe. Null for a target that is no GPU.
QJsonValue gpuProperties(const Target& target);

Failure readFailure(const QJsonObject& event);
/// The document's frames get an empty file.
Site readSite(const QJsonValue& frames, const QString& document);
/// With the place in front, if that is not in the document.
QString describeRefusal(const QString& message, const Site& site, const QString& document);

} // namespace tilescope
