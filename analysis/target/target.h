#pragma once

#include "analysis/target/gpus.h"

#include <QJsonObject>

namespace tilescope {

struct TargetKind {
    QString name;    ///< Also the id of its source listing.
    QString archKey; ///< The option that names the architecture, for kinds that need one.
    QString sourceTitle;
    QString sourceSyntax;
    QString summary;
};

const std::vector<TargetKind>& targetKinds();
const TargetKind* findTargetKind(const QString& name);

struct Target {
    QString kind;   ///< Empty for `auto`.
    QString arch{}; ///< Empty where the kind has none, or leaves it to the local GPU.
    QJsonObject options{};
    QString gpu{}; ///< The model, if one was named.
    int lanes = 0; ///< Of a warp, where a compiler's flag says.

    /// `sm_80`, `gfx942`, `metal`, `cutedsl sm_90a`. parseTarget reads it back, without the options.
    QString shortName() const;
    /// The same with the options, if there are any.
    QString spelling() const;
    /// The dict that TVM takes.
    QJsonObject toJson() const;
    /// The same as Python source, the kind first.
    QString toPython() const;
    const Architecture* architecture() const { return findArchitecture(arch); }
    int warpSize() const
    {
        return lanes > 0 ? lanes : architecture() ? architecture()->warpSize : Architecture().warpSize;
    }
    /// What the binary runs on: the first of the `code` list, if there is one.
    const Architecture* hardware() const;
    /// The GPU named, or else the table's first of that architecture. Null for no GPU, or one that the table lacks.
    const Gpu* model() const;
    bool operator==(const Target&) const = default;
};

Target defaultTarget();

struct ParsedTarget {
    Target target;
    QString error{}; ///< If not empty, it says what would be right.
};

/// Reads every spelling in use: `sm_80`, `SM80`, `A100`, `cuda -arch=sm_80`, `hip -mcpu=gfx942`, `auto`,
/// a kind, a Python dict or JSON, any of these in quotes or inside `Target(...)`.
ParsedTarget parseTarget(const QString& text);

} // namespace tilescope
