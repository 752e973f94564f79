#include "debugger/session/npy.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QtEndian>

namespace tilescope {

QByteArray toNpy(const LiveTile& tile)
{
    constexpr int preambleBytes = 10;
    constexpr int alignment = 64;
    const bool isWide = !tile.dtype.contains("float") || dtypeBits(tile.dtype) > 32;
    QByteArray header = QByteArray("{'descr': '") + (isWide ? "<f8" : "<f4") + "', 'fortran_order': False, 'shape': (";
    for (const qint64 size : tile.layout.sizes)
        header += QByteArray::number(size) + ", ";
    header += "), }";
    header = header.leftJustified(roundUp(preambleBytes + header.size() + 1, alignment) - preambleBytes - 1) + '\n';

    QByteArray bytes("\x93NUMPY\x01\x00", 8);
    const auto append = [&bytes](auto number) {
        number = qToLittleEndian(number);
        bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
    };
    append(static_cast<quint16>(header.size()));
    bytes += header;
    for (const double value : tile.values) {
        if (isWide)
            append(value);
        else
            append(static_cast<float>(value));
    }
    return bytes;
}

QString NpyFile::open(const QString& path)
{
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
        return tr("Cannot read the file %1").arg(path);
    const QByteArray magic = file.read(8);
    if (!magic.startsWith("\x93NUMPY") || magic.size() < 8)
        return tr("%1 is not an array that numpy.save wrote").arg(path);
    constexpr quint32 longestHeader = 1 << 20;
    const QByteArray length = file.read(magic[6] == 1 ? 2 : 4).leftJustified(4, '\0');
    const QString header =
        QString::fromUtf8(file.read(std::min(qFromLittleEndian<quint32>(length.constData()), longestHeader)));

    static const QRegularExpression descr(R"('descr': *'[<|](f[248]|[iu][1248]|b1)')");
    static const QRegularExpression shape(R"('shape': *\(([\d, ]*)\))");
    const QString type = descr.match(header).captured(1);
    if (type.isEmpty() || !header.contains(shape))
        return tr("%1 does not hold plain numbers. Save it as float32").arg(path);
    m_bytes = type.mid(1).toInt();
    m_dtype = (type[0] == 'f' ? "float" : type[0] == 'i' ? "int" : "uint") + QString::number(8 * m_bytes);
    m_isFortran = header.contains("'fortran_order': True");
    auto needed = static_cast<double>(m_bytes);
    for (const QString& size : shape.match(header).captured(1).remove(' ').split(',', Qt::SkipEmptyParts)) {
        m_sizes.push_back(size.toLongLong());
        needed *= size.toDouble();
    }
    if (needed == 0 || needed > static_cast<double>(file.size() - file.pos()))
        return tr("%1 is empty, or has been cut short").arg(path);
    m_data = file.read(static_cast<qint64>(needed));
    return static_cast<double>(m_data.size()) == needed ? QString() : tr("Cannot read the file %1").arg(path);
}

double NpyFile::at(const Element& index) const
{
    qint64 number = 0;
    for (size_t step = 0; step < m_sizes.size(); ++step) {
        const size_t axis = m_isFortran ? m_sizes.size() - 1 - step : step;
        number = number * m_sizes[axis] + index[axis];
    }
    quint64 bits = 0;
    std::memcpy(&bits, m_data.constData() + number * m_bytes, static_cast<size_t>(m_bytes));
    return *decodeNumber(qFromLittleEndian(bits), m_dtype);
}

} // namespace tilescope
