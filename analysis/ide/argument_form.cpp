#include "analysis/ide/argument_form.h"

#include "analysis/base/dtype.h"

#include <QRegularExpression>

namespace tilescope {

ArgumentForm ArgumentForm::of(const QString& code)
{
    // A tensor with strides stays code, since they would not follow its shape.
    static const QRegularExpression tensor(R"re(^MockTensor\(\(([^()]*?),?\), (?:dtype=)?["'](\w+)["']\)$)re");
    static const QRegularExpression dtype(R"(^(["']|[\w.]+\.)?(\w+)(["']?)$)");
    if (code == "True" || code == "False")
        return {Sort::Flag, code == "True"};
    if (const auto match = tensor.match(code); match.hasMatch())
        return {Sort::Tensor, false, match.captured(1), match.captured(2)};
    if (const auto match = dtype.match(code); match.hasMatch() && !canonicalDtype(match.captured(2)).isEmpty())
        return {Sort::Dtype, false, {}, match.captured(2), match.captured(1) + "%1" + match.captured(3)};
    return {};
}

QString ArgumentForm::code() const
{
    static const QRegularExpression times(R"((?<=\d)\s*[x×]\s*(?=\d))");
    const QString sizes = shape.trimmed().replace(times, ", ");
    switch (sort) {
    case Sort::Flag:
        return isOn ? "True" : "False";
    case Sort::Dtype:
        return spelling.arg(dtype);
    case Sort::Tensor:
        return QStringLiteral(R"(MockTensor((%1), dtype="%2"))")
            .arg(sizes.isEmpty() || sizes.contains(',') ? sizes : sizes + ',', dtype);
    default:
        return {};
    }
}

} // namespace tilescope
