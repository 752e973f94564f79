#include "debugger/session/live_tile.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"

#include <QCoreApplication>
#include <QtEndian>

#include <cmath>

namespace tilescope {
namespace {

class TileText {
    Q_DECLARE_TR_FUNCTIONS(LiveTile)
};

void place(LiveTile& tile, qint64 element, const QByteArray& bytes, qint64 bitOffset)
{
    const int width = *dtypeBits(tile.dtype);
    const qint64 first = bitOffset / 8;
    if (first + ceilDiv(width, 8) > bytes.size())
        return;
    quint64 bits = 0;
    std::memcpy(&bits, bytes.constData() + first, static_cast<size_t>(ceilDiv(width, 8)));
    tile.values[element] = *decodeNumber(qFromLittleEndian(bits) >> (bitOffset % 8), tile.dtype);
    tile.isRead[element] = true;
}

QString describeSpread(const std::vector<ThreadRun>& runs, const std::function<bool(qint64 thread)>& matters)
{
    std::set<int> lines;
    for (const ThreadRun& run : runs) {
        const Site python = run.place.python();
        for (qint64 thread = run.threads.low; thread <= run.threads.high && !python.empty(); ++thread) {
            if (matters(thread))
                lines.insert(python.back().line);
        }
    }
    QStringList texts;
    for (const int line : lines)
        texts.append(QString::number(line));
    return lines.size() < 2
               ? QString()
               : TileText::tr("The warps stand at different lines (%1), so the tile may be partly updated.")
                     .arg(texts.join(", "));
}

void readShared(Session& session, LiveTile tile, const DeviceCode::Declaration& variable, const CompiledBuffer& buffer,
                const Answer<LiveTile>& answer)
{
    const Stop& stop = session.stop();
    const std::vector<SharedAllocation>& all = stop.place.code->launchAt(stop.place.line)->shared;
    const auto allocation = std::ranges::find_if(all, [&](const SharedAllocation& each) {
        const CompiledBuffer* own = bufferOf(each, stop.place.code->compiled().buffers);
        return own && own->name == buffer.name && own->shape == buffer.shape && own->dtype == buffer.dtype;
    });
    const qint64 needed = ceilDiv(std::ranges::max(tile.layout.bitOffsets) + *dtypeBits(tile.dtype), 8);
    const qint64 start = tile.stage * (allocation == all.end() ? needed : allocation->bytes / buffer.stages);
    // Whole words are read, from the buffer's aligned start.
    session.inspector().memory(variable.isPointer ? AddressSpace::Generic : AddressSpace::Shared,
                               variable.isPointer ? variable.name : '&' + variable.name + "[0]", start + needed,
                               [=](const QByteArray& bytes, const QString& error) mutable {
                                   for (qint64 element = 0; element < tile.layout.count(); ++element)
                                       place(tile, element, bytes, 8 * start + tile.layout.bitOffsets[element]);
                                   answer(std::move(tile), error);
                               });
}

void readFragment(Session& session, LiveTile tile, const QString& variable, const std::vector<ThreadRun>& runs,
                  const Answer<LiveTile>& answer)
{
    const auto runOf = [&runs](qint64 thread) {
        return std::ranges::find_if(runs, [thread](const ThreadRun& run) {
            return run.threads.low <= thread && thread <= run.threads.high && run.place.code;
        });
    };
    // Of an element's replicas one is enough, and the fewer threads the quicker.
    std::map<int, std::vector<std::pair<qint64, int>>> wanted;
    int lastSlot = 0;
    for (qint64 element = 0; element < tile.layout.count(); ++element) {
        for (const Owner& owner : tile.layout.ownersOf(element)) {
            if (runOf(owner.thread) != runs.end()) {
                wanted[owner.thread].emplace_back(element, owner.slot);
                lastSlot = std::max(lastSlot, owner.slot);
                break;
            }
        }
    }

    std::vector<ThreadFrame> threads;
    threads.reserve(wanted.size());
    for (const auto& [thread, elements] : wanted)
        threads.push_back({indexAt(thread, blockSizeOf(session.stop())), runOf(thread)->place.frame});
    const int width = *dtypeBits(tile.dtype);
    session.inspector().localArrays(
        variable, ceilDiv((lastSlot + 1) * width, 8), threads,
        [=](const QByteArrayList& arrays, const QString& error) mutable {
            for (qsizetype index = 0; const auto& [thread, elements] : wanted) {
                const QByteArray bytes = arrays.value(index++);
                for (const auto& [element, slot] : elements)
                    place(tile, element, bytes, qint64{slot} * width);
            }
            const auto missing = std::ranges::count(tile.isRead, false);
            if (missing > 0)
                tile.warning =
                    (tile.warning + ' '
                     + TileText::tr("%1 elements could not be read: their threads have exited.").arg(missing))
                        .trimmed();
            answer(tile, missing == tile.layout.count() ? error : QString());
        });
}

} // namespace

LiveTile::Statistics LiveTile::statistics() const
{
    Statistics result;
    qint64 finite = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const double value = values[i];
        result.nans += isRead[i] && std::isnan(value) ? 1 : 0;
        result.infinities += std::isinf(value) ? 1 : 0;
        if (!std::isfinite(value))
            continue;
        result.least = finite == 0 ? value : std::min(result.least, value);
        result.greatest = finite == 0 ? value : std::max(result.greatest, value);
        result.mean += (value - result.mean) / static_cast<double>(++finite);
    }
    return result;
}

QString LiveTile::summary() const
{
    const Statistics found = statistics();
    QString text = TileText::tr("min %1, max %2, mean %3").arg(found.least).arg(found.greatest).arg(found.mean);
    if (found.nans > 0)
        text += TileText::tr(", %1 NaN").arg(found.nans);
    return found.infinities > 0 ? text + TileText::tr(", %1 Inf").arg(found.infinities) : text;
}

bool LiveTile::differsFrom(const LiveTile& earlier, qint64 element) const
{
    const auto i = static_cast<size_t>(element);
    return earlier.values.size() == values.size() && isRead[i] && earlier.isRead[i] && values[i] != earlier.values[i]
           && !(std::isnan(values[i]) && std::isnan(earlier.values[i]));
}

QByteArray LiveTile::toNpy() const
{
    constexpr int preambleBytes = 10;
    constexpr int alignment = 64;
    const bool isWide = !dtype.contains("float") || dtypeBits(dtype) > 32;
    QByteArray header = QByteArray("{'descr': '") + (isWide ? "<f8" : "<f4") + "', 'fortran_order': False, 'shape': (";
    for (const qint64 size : layout.sizes)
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
    for (const double value : values) {
        if (isWide)
            append(value);
        else
            append(static_cast<float>(value));
    }
    return bytes;
}

std::vector<const CompiledBuffer*> liveBuffers(const Stop& stop)
{
    std::vector<const CompiledBuffer*> buffers;
    const DeviceCodePtr& code = stop.place.code;
    for (size_t i = 0; code && code->launchAt(stop.place.line) && i < code->compiled().buffers.size(); ++i) {
        const CompiledBuffer& buffer = code->compiled().buffers[i];
        const bool isTile =
            buffer.scope == MemoryScope::Shared || (buffer.scope == MemoryScope::Fragment && buffer.layout);
        if (isTile && !code->variableOf(buffer, stop.place.line).name.isEmpty())
            buffers.push_back(&buffer);
    }
    return buffers;
}

QString tileKey(const Stop& stop, const QString& name, int stage)
{
    const DeviceCodePtr& code = stop.place.code;
    const CompiledLaunch* launch = code ? code->launchAt(stop.place.line) : nullptr;
    return QStringList{code ? code->file() : QString(), launch ? launch->symbol : QString(),
                       formatIndex(stop.focus.value_or(Focus()).block), name, QString::number(stage)}
        .join('\n');
}

void readTile(Session& session, const CompiledBuffer& buffer, int stage, const Answer<LiveTile>& answer)
{
    const bool isShared = buffer.scope == MemoryScope::Shared;
    if (session.state() != Session::State::Stopped || std::ranges::count(liveBuffers(session.stop()), &buffer) == 0)
        return answer({}, TileText::tr("The program is not stopped in the kernel of %1").arg(buffer.name));
    if (!session.settings().isFull)
        return answer(
            {}, TileText::tr(
                    "Tiles can be read only in full mode: with line information alone, the kernel has no variables"));
    if (!decodeNumber(0, buffer.dtype) || stage < 0 || stage >= buffer.stages)
        return answer(
            {},
            TileText::tr("Stage %1 of %2, of the dtype %3, cannot be read").arg(stage).arg(buffer.name, buffer.dtype));
    const auto layout =
        isShared ? sharedTile(buffer.shape, *dtypeBits(buffer.dtype), buffer.layout) : registerTile(*buffer.layout);
    if (!layout)
        return answer({}, TileText::tr("The size of %1 is not fixed").arg(buffer.name));

    const auto count = static_cast<size_t>(layout->count());
    const LiveTile empty{
        buffer.name, buffer.dtype, stage, *layout, std::vector(count, std::nan("")), std::vector(count, false)};
    const DeviceCode::Declaration variable = session.stop().place.code->variableOf(buffer, session.stop().place.line);
    session.inspector().threadsOfBlock(
        [=, &session, number = session.stop().number](const std::vector<ThreadRun>& runs, const QString& error) {
            if (!error.isEmpty() || session.state() != Session::State::Stopped || session.stop().number != number
                || !session.stop().place.code)
                return answer({}, error.isEmpty() ? TileText::tr("The program has moved on") : error);
            std::set<qint64> holders;
            for (const Owner& owner : empty.layout.owners)
                holders.insert(owner.thread);
            LiveTile tile = empty;
            tile.warning = describeSpread(runs, [&](qint64 thread) { return isShared || holders.contains(thread); });
            if (isShared)
                readShared(session, std::move(tile), variable, buffer, answer);
            else
                readFragment(session, std::move(tile), variable.name, runs, answer);
        });
}

} // namespace tilescope
