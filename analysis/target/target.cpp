#include "analysis/target/target.h"

#include "analysis/base/data_file.h"
#include "analysis/base/spelling.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

class TargetParser {
    Q_DECLARE_TR_FUNCTIONS(TargetParser)

public:
    static ParsedTarget parse(QString text)
    {
        static const QRegularExpression wrapper(R"re(^(?:[\w.]*\bTarget\((.*)\)|"([^"]*)"|'([^']*)')$)re",
                                                QRegularExpression::DotMatchesEverythingOption);
        text = text.trimmed();
        for (int layer = 0; layer < 2; ++layer) {
            if (const auto match = wrapper.match(text); match.hasMatch())
                text = match.captured(match.lastCapturedIndex()).trimmed();
        }
        if (text.startsWith('{'))
            return fromDictionary(text);
        if (text.compare("auto", Qt::CaseInsensitive) == 0)
            return {};

        QStringList words = text.simplified().split(' ');
        if (!findTargetKind(words.front().toLower()))
            return fromName(text);
        QJsonObject fields{{"kind", words.takeFirst().toLower()}};
        for (const QString& word : words) {
            static const QRegularExpression option(R"(^--?([\w-]+)(?:=(.+))?$)");
            const auto match = option.match(word);
            const QString value = match.captured(2);
            bool isNumber = false;
            const qint64 number = value.toLongLong(&isNumber);
            if (!match.hasMatch())
                fields["arch"] = word;
            else if (static const QStringList lists{"keys", "libs", "mattr", "code"}; lists.contains(match.captured(1)))
                fields[match.captured(1)] = QJsonArray::fromStringList(value.split(','));
            else
                fields[match.captured(1)] = value.isEmpty() ? QJsonValue(true) : isNumber ? QJsonValue(number) : value;
        }
        return fromFields(fields);
    }

private:
    static ParsedTarget fromDictionary(QString text)
    {
        static const QRegularExpression trailingComma(R"(,\s*([}\]]))");
        static const QRegularExpression truth(R"((?<=[:\s\[,])(True|False)\b)");
        QJsonDocument document = QJsonDocument::fromJson(text.toUtf8());
        if (!document.isObject()) {
            text.replace('\'', '"').replace('(', '[').replace(')', ']').replace(trailingComma, "\\1");
            for (const QRegularExpressionMatch& match : truth.globalMatch(text))
                text[match.capturedStart()] = text[match.capturedStart()].toLower();
            document = QJsonDocument::fromJson(text.toUtf8());
        }
        if (!document.isObject() || !document["kind"].isString())
            return {{}, tr("A target dict needs a kind, as in %1").arg(R"({"kind": "cuda", "arch": "sm_80"})")};
        return fromFields(document.object());
    }

    static ParsedTarget fromFields(QJsonObject fields)
    {
        QString name = fields.take("kind").toString();
        if (name == "cuda" && toStringList(fields.value("keys")).contains("cutedsl"))
            name = "cutedsl";
        const TargetKind* kind = findTargetKind(name);
        if (!kind)
            return unknown(name);
        if (kind->archKey.isEmpty())
            return {{name, {}, fields}};

        const QString arch = fields.take(fields.contains(kind->archKey) ? kind->archKey : "arch").toString();
        ParsedTarget parsed = arch.isEmpty() ? ParsedTarget() : fromName(arch);
        if (parsed.error.isEmpty() && !arch.isEmpty() && (parsed.target.kind == "hip") != (name == "hip"))
            return {{}, tr("%1 is not an architecture of the %2 kind").arg(arch, name)};
        parsed.target.kind = name;
        parsed.target.options = fields;
        for (const QString& code : toStringList(fields.value("code"))) {
            if (!findArchitecture(code))
                return unknown(code);
        }
        return parsed;
    }

    static QString squeezed(const QString& name)
    {
        static const QRegularExpression filler(R"(^(nvidia|amd|geforce|tesla|instinct|radeon|[\s/])+|[\s_-])");
        return name.toLower().remove(filler);
    }

    static ParsedTarget fromName(const QString& text)
    {
        static const QRegularExpression nvidia(R"(^(?:sm|compute|cc)?(\d{1,2})\.?(\d[af]?)$)");
        const QString name = squeezed(text);
        const auto match = nvidia.match(name);
        const QString arch = match.hasMatch() ? "sm_" + match.captured(1) + match.captured(2) : name.section(':', 0, 0);
        if (const Architecture* architecture = findArchitecture(arch))
            return {{architecture->isNvidia() ? "cuda" : "hip", arch}};
        if (const Gpu* gpu = findGpu(text))
            return {{gpu->architecture->isNvidia() ? "cuda" : "hip", gpu->architecture->fullName(), {}, gpu->name}};
        return unknown(text);
    }

    static ParsedTarget unknown(const QString& text)
    {
        QStringList archs;
        QStringList models;
        QStringList kinds{"auto"};
        for (const Architecture& architecture : architectures())
            archs << architecture.name << architecture.fullName();
        archs.removeDuplicates();
        std::ranges::transform(gpus(), std::back_inserter(models), &Gpu::name);
        std::ranges::transform(targetKinds(), std::back_inserter(kinds), &TargetKind::name);
        return {{},
                tr("Unknown target '%1'; the nearest is %2. Architectures: %3. GPUs: %4. Kinds: %5.")
                    .arg(text, nearestSpelling(text, archs + models + kinds), archs.join(", "), models.join(", "),
                         kinds.join(", "))};
    }
};

} // namespace

const std::vector<TargetKind>& targetKinds()
{
    static const auto table = [] {
        std::vector<TargetKind> result;
        for (const QJsonValue row : readDataFile("targets").value("kinds").toArray())
            result.push_back({row["name"].toString(), row["arch_key"].toString(), row["source"].toString(),
                              row["syntax"].toString(), row["summary"].toString()});
        return result;
    }();
    return table;
}

const TargetKind* findTargetKind(const QString& name)
{
    const auto found = std::ranges::find(targetKinds(), name, &TargetKind::name);
    return found == targetKinds().end() ? nullptr : &*found;
}

QString Target::shortName() const
{
    if (arch.isEmpty())
        return kind.isEmpty() ? "auto" : kind;
    return kind == "cuda" || kind == "hip" ? arch : kind + ' ' + arch;
}

QString Target::spelling() const
{
    return options.isEmpty() ? shortName() : QString::fromUtf8(QJsonDocument(toJson()).toJson(QJsonDocument::Compact));
}

QJsonObject Target::toJson() const
{
    QJsonObject json = options;
    json["kind"] = kind;
    if (!arch.isEmpty())
        json[findTargetKind(kind)->archKey] = arch;
    return json;
}

QString Target::toPython() const
{
    QStringList entries{R"("kind": ")" + kind + '"'};
    const QJsonObject json = toJson();
    for (auto entry = json.begin(); entry != json.end(); ++entry) {
        const QString value =
            QString::fromUtf8(QJsonDocument(QJsonArray{*entry}).toJson(QJsonDocument::Compact)).mid(1).chopped(1);
        if (entry.key() != "kind")
            entries.append('"' + entry.key()
                           + "\": " + (entry->isBool() ? value.left(1).toUpper() + value.mid(1) : value));
    }
    return '{' + entries.join(", ") + '}';
}

const Architecture* Target::hardware() const
{
    return findArchitecture(toStringList(options.value("code")).value(0, arch));
}

const Gpu* Target::model() const
{
    return gpu.isEmpty() ? typicalGpu(hardware()) : findGpu(gpu);
}

Target defaultTarget()
{
    return {"cuda", "sm_90a"};
}

ParsedTarget parseTarget(const QString& text)
{
    return TargetParser::parse(text);
}

} // namespace tilescope
