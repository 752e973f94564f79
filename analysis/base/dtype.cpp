#include "analysis/base/dtype.h"

#include "analysis/base/data_file.h"

#include <QCoreApplication>
#include <QHash>

namespace tilescope {
namespace {

struct Dtype {
    QString name;
    QString shortName;
    int bits = 0;
};

const QHash<QString, Dtype>& dtypes()
{
    static const auto table = [] {
        QHash<QString, Dtype> result;
        const QJsonObject file = readDataFile("dtypes");
        for (auto entry = file.begin(); entry != file.end(); ++entry) {
            const QJsonObject fields = entry->toObject();
            const Dtype dtype{entry.key(), fields["short"].toString(), fields["bits"].toInt()};
            for (const QString& name : toStringList(fields["aliases"]) + QStringList{entry.key()})
                result.insert(name, dtype);
            for (const int lanes : {2, 4, 8, 16, 32}) {
                const QString suffix = 'x' + QString::number(lanes);
                result.insert(dtype.name + suffix, {dtype.name + suffix, dtype.shortName + suffix, dtype.bits * lanes});
            }
        }
        return result;
    }();
    return table;
}

} // namespace

QString canonicalDtype(const QString& name)
{
    return dtypes().value(name).name;
}

QString shortDtype(const QString& dtype)
{
    return dtypes().value(dtype, {dtype, dtype}).shortName;
}

std::optional<int> dtypeBits(const QString& dtype)
{
    const auto found = dtypes().find(dtype);
    return found == dtypes().end() ? std::nullopt : std::optional(found->bits);
}

QString describeDtype(const QString& dtype)
{
    return QCoreApplication::translate("Dtype", "A dtype of %1 bits, shown in hints as %2.")
        .arg(QString::number(dtypeBits(dtype).value_or(0)), shortDtype(dtype));
}

QStringList dtypeNames()
{
    return readDataFile("dtypes").keys();
}

} // namespace tilescope
