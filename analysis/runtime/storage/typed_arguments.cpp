#include "analysis/runtime/storage/typed_arguments.h"

#include "analysis/runtime/storage/storage.h"

namespace tilescope {
namespace {

StoredJson argumentsFile()
{
    return {dataFolder() + "/typed-arguments.json", 1};
}

void putUnlessEmpty(QJsonObject& object, const QString& key, const QJsonValue& value)
{
    if (value.toObject().isEmpty() && value.toString().isEmpty())
        object.remove(key);
    else
        object[key] = value;
}

} // namespace

QHash<QString, KernelOptions> typedArguments(const QString& file)
{
    QHash<QString, KernelOptions> options;
    const QJsonObject kernels = argumentsFile().read().value("files")[file].toObject();
    for (auto kernel = kernels.begin(); kernel != kernels.end(); ++kernel) {
        const QJsonObject values = kernel->toObject();
        for (auto value = values.begin(); value != values.end(); ++value)
            options[kernel.key()].arguments.insert(value.key(), value->toString());
    }
    return options;
}

QString storeTypedArguments(const QString& file, const QString& kernel, const QMap<QString, QString>& values)
{
    return argumentsFile().update([&](QJsonObject& all) {
        QJsonObject files = all["files"].toObject();
        QJsonObject kernels = files[file].toObject();
        QJsonObject own = kernels[kernel].toObject();
        for (const auto& [name, code] : values.asKeyValueRange())
            putUnlessEmpty(own, name, code);
        putUnlessEmpty(kernels, kernel, own);
        putUnlessEmpty(files, file, kernels);
        all["files"] = files;
    });
}

} // namespace tilescope
