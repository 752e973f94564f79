#include "analysis/runtime/storage/text_file.h"

#include "analysis/base/source_text.h"
#include "analysis/runtime/storage/save_file.h"
#include "analysis/syntax/source_file.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>

#include <iconv.h>

namespace tilescope {
namespace {

constexpr qint64 largestFile = 64 << 20;
constexpr QByteArrayView byteOrderMark = "\xEF\xBB\xBF";

struct Converted {
    QByteArray bytes;
    bool isSupported = true;
    qsizetype failedAt = -1;
};

/// Qt's own converters know few encodings, and replace what they cannot convert instead of stopping.
Converted convert(QByteArray input, const QByteArray& from, const QByteArray& to)
{
    iconv_t converter = iconv_open(to.constData(), from.constData());
    if (reinterpret_cast<intptr_t>(converter) == -1)
        return {{}, false};
    Converted result{QByteArray(input.size() * 4, Qt::Uninitialized)};
    char* in = input.data();
    char* out = result.bytes.data();
    auto inLeft = static_cast<size_t>(input.size());
    auto outLeft = static_cast<size_t>(result.bytes.size());
    if (iconv(converter, &in, &inLeft, &out, &outLeft) == static_cast<size_t>(-1))
        result.failedAt = input.size() - static_cast<qsizetype>(inLeft);
    iconv_close(converter);
    result.bytes.chop(static_cast<qsizetype>(outLeft));
    result.bytes.squeeze();
    return result;
}

/// The encoding that a coding line names, spelled for iconv.
QByteArray declaredEncoding(const QByteArray& bytes)
{
    static const QRegularExpression codingLine(
        R"(\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+))");
    QByteArray name =
        codingLine.match(QString::fromLatin1(bytes.left(1024))).captured(1).toLower().toLatin1().replace('_', '-');
    if (name.isEmpty() || name.startsWith("utf-8") || name == "utf8" || name == "u8")
        return "utf-8";
    return name.replace("latin-", "latin").replace("iso-latin", "latin");
}

class Messages {
    Q_DECLARE_TR_FUNCTIONS(TextFile)
};

} // namespace

TextFile readTextFile(const QString& path)
{
    const auto refuse = [&path](const QString& reason) {
        return TextFile{{}, {}, Messages::tr("Cannot read %1: %2").arg(path, reason)};
    };
    QFile file(path);
    if (QFileInfo(path).isDir())
        return refuse(Messages::tr("it is a folder"));
    if (!file.open(QIODevice::ReadOnly))
        return refuse(file.errorString());
    QByteArray bytes = file.size() > 0 && file.size() <= largestFile ? file.readAll() : file.read(largestFile + 1);
    if (bytes.size() > largestFile)
        return refuse(Messages::tr("it is larger than %1 MiB").arg(largestFile >> 20));
    if (bytes.startsWith("\xFF\xFE") || bytes.startsWith("\xFE\xFF"))
        return refuse(Messages::tr("it is UTF-16, which neither Python nor nvcc reads; save it as UTF-8"));
    if (bytes.contains('\0'))
        return refuse(Messages::tr("it is not a text file"));

    const bool hasMark = bytes.startsWith(byteOrderMark);
    bytes.remove(0, hasMark ? byteOrderMark.size() : 0);
    if (isCppPath(path))
        return {bytes, {.hasByteOrderMark = hasMark}};
    const Encoding encoding{hasMark ? "utf-8" : declaredEncoding(bytes), hasMark};
    const Converted text = convert(bytes, encoding.name, "utf-8");
    const QString name = QString::fromLatin1(encoding.name);
    if (!text.isSupported)
        return refuse(Messages::tr("its coding line names an unknown encoding, %1").arg(name));
    if (text.failedAt >= 0) {
        const int line = SourceText(bytes).lineAt(static_cast<int>(text.failedAt));
        return refuse(Messages::tr("line %1 is not valid %2; save the file as UTF-8, or name its encoding in a first "
                                   "line such as \"# coding: gbk\"")
                          .arg(QString::number(line), name));
    }
    return {text.bytes, encoding};
}

QString writeTextFile(const QString& path, const QByteArray& utf8, const Encoding& encoding)
{
    const auto refuse = [&path](const QString& reason) { return Messages::tr("Cannot save %1: %2").arg(path, reason); };
    const QByteArray mark = encoding.hasByteOrderMark ? byteOrderMark.toByteArray() : QByteArray();
    if (isCppPath(path))
        return saveFile(path, mark + utf8);
    const QByteArray name = encoding.hasByteOrderMark ? encoding.name : declaredEncoding(utf8);
    const Converted text = convert(utf8, "utf-8", name);
    if (!text.isSupported)
        return refuse(Messages::tr("its coding line names an unknown encoding, %1").arg(QString::fromLatin1(name)));
    if (text.failedAt >= 0) {
        const int line = SourceText(utf8).lineAt(static_cast<int>(text.failedAt));
        return refuse(
            Messages::tr("line %1 has a character that %2 cannot hold; remove it, or change the coding line to utf-8")
                .arg(QString::number(line), QString::fromLatin1(name)));
    }

    return saveFile(path, mark + text.bytes);
}

} // namespace tilescope
