#pragma once

#include "analysis/base/source_text.h"

namespace tilescope {

/// Where an argument or a target came from, in falling order of priority.
enum class Origin {
    User,
    Directive,
    DryRun,
    CallSite,
    Decorator,
    Default,
    Autotune,
    Project,
    Environment,
    LocalGpu,
    HostGpu,
    Assumed
};

/// As `--json` spells it.
QString originName(Origin origin);
/// For people: "from the directive on line 3".
QString describeOrigin(Origin origin, int line);

/// A compile-time argument, as Python source that is valid among the file's globals.
struct Argument {
    QString name;
    QString code;
    Origin origin = Origin::User;
    Range range{};    ///< Where the file gives it, if it does.
    QString source{}; ///< The test or script of the project that passed it, if one did.

    bool isByHand() const { return origin <= Origin::Directive; }
    bool isTensor() const { return code.contains("MockTensor("); }
};

using Arguments = std::vector<Argument>;

QString describeOrigin(const Argument& argument, const SourceText& text);
const Argument* findArgument(const Arguments& arguments, const QString& name);

} // namespace tilescope
