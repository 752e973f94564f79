#pragma once

#include "analysis/model/diagnostic.h"
#include "analysis/model/dialect.h"

namespace tilescope {

/// One `name=value` of a list. Ranges are offsets in the list's UTF-8.
struct Setting {
    QString name;
    QString value;
    Range nameRange;
    Range valueRange;

    /// The value as Python: a bare dtype such as `float16` gets its quotes.
};

struct SettingList {
    std::vector<Setting> settings;
    std::vector<Diagnostic> problems;
};

/// Reads `M=1024, dtype="float16" target=sm_80`: commas or spaces separate the settings, and each value is
/// a Python expression, except that `target` and `kernel` need no quotes. `base` is added to every offset.
SettingList parseSettings(const QByteArray& text, int base = 0);

/// A `# <typecheck> ...` comment.
struct Directive {
    Range range;
    Arguments arguments{};
    std::optional<Target> target{};
    /// Indices of the kernels that it is for: the one it names, else the one it stands in or directly
    /// above, else all.
    std::vector<int> kernels{};
    bool namesKernel = false;
    bool isGeneral = false;
    bool isComment = true; ///< Else it is the dialect's own form, which is never rewritten.
};

struct Directives {
    std::vector<Directive> directives;
    std::vector<Diagnostic> problems;
};

Directives readDirectives(const SourceFile& file, const std::vector<KernelDefinition>& kernels);

/// Where the settings of a comment begin, if it is a directive; else -1.
int settingsOffset(const SourceText& text, Range comment);

/// By its name, or by any name on its path: `matmul`, `main`, `matmul.main`.
bool isNamed(const KernelDefinition& kernel, const QString& name);

/// Gives `settings` to a kernel: extends the directive that is its own, or writes one above it.
TextEdit writeDirective(const SourceFile& file, const KernelDefinition& kernel, const Directive* own,
                        const std::vector<std::pair<QString, QString>>& settings);

} // namespace tilescope
