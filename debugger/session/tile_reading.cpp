#include "debugger/session/tile_reading.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"
#include "analysis/base/format.h"

#include <QtEndian>

#include <cmath>

namespace tilescope {
namespace {

using Runs = std::vector<ThreadRun>;

LiveTile unread(const TileSource& source, Tile layout, ElementPlace::Kind kind)
{
    const auto count = static_cast<size_t>(layout.count());
    return {source.name,
            source.dtype,
            source.hasStages() ? std::optional(source.stage) : std::nullopt,
            std::move(layout),
            {.kind = kind,
             .dtype = source.dtype,
             .name = source.name,
             .variable = source.marked.variable,
             .index = source.origin},
            std::vector(count, std::nan("")),
            std::vector(count, false)};
}

void warn(LiveTile& tile, const QString& text)
{
    tile.warning = (tile.warning + ' ' + text).trimmed();
}

qint64 warnOfMissing(LiveTile& tile)
{
    const qint64 missing = std::ranges::count(tile.isRead, false);
    if (missing > 0)
        warn(tile, LiveTile::tr("%1 could not be read: their threads have exited, or have not set them.")
                       .arg(formatElements(missing)));
    return missing;
}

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
               : LiveTile::tr("The warps stand at different lines (%1), so the tile may be partly updated.")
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
    const qint64 start =
        tile.stage.value_or(0) * (allocation == all.end() ? needed : allocation->bytes / buffer.stages);
    tile.start.name = variable.isPointer ? variable.name : '&' + variable.name + "[0]";
    tile.start.offset = 8 * start;
    // Whole words are read, from the buffer's aligned start.
    session.inspector().memory(variable.isPointer ? AddressSpace::Generic : AddressSpace::Shared, tile.start.name,
                               start + needed, [=](const QByteArray& bytes, const QString& error) mutable {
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
    tile.start.name = variable;
    const int width = *dtypeBits(tile.dtype);
    session.inspector().localArrays(variable, ceilDiv((lastSlot + 1) * width, 8), threads,
                                    [=](const QByteArrayList& arrays, const QString& error) mutable {
                                        for (qsizetype index = 0; const auto& [thread, elements] : wanted) {
                                            const QByteArray bytes = arrays.value(index++);
                                            for (const auto& [element, slot] : elements)
                                                place(tile, element, bytes, qint64{slot} * width);
                                        }
                                        const qint64 missing = warnOfMissing(tile);
                                        answer(tile, missing == tile.layout.count() ? error : QString());
                                    });
}

void readBuffer(Session& session, const TileSource& source, const Runs& runs, const Answer<LiveTile>& answer)
{
    const CompiledBuffer& buffer = *source.buffer;
    const bool isShared = buffer.scope == MemoryScope::Shared;
    const auto layout =
        isShared ? sharedTile(buffer.shape, *dtypeBits(buffer.dtype), buffer.layout) : registerTile(*buffer.layout);
    if (!layout)
        return answer({}, LiveTile::tr("The size of %1 is not fixed").arg(buffer.name));
    std::set<qint64> holders;
    for (const Owner& owner : layout->owners)
        holders.insert(owner.thread);
    LiveTile tile = unread(source, *layout, ElementPlace::Kind::Memory);
    tile.warning = describeSpread(runs, [&](qint64 thread) { return isShared || holders.contains(thread); });
    const DeviceCode::Declaration& variable = source.variable;
    if (isShared)
        readShared(session, std::move(tile), variable, buffer, answer);
    else
        readFragment(session, std::move(tile), variable.name, runs, answer);
}

/// A double cannot hold an address, and the distances are what says something.
void showAsDistances(LiveTile& tile, std::vector<std::optional<quint64>>& addresses)
{
    const qint64 elementBytes = ceilDiv(dtypeBits(tile.dtype.mid(1)).value_or(8), 8);
    const quint64 lowest =
        std::ranges::min(addresses, {}, [](const auto& each) { return each.value_or(~0ULL); }).value_or(0);
    for (std::optional<quint64>& address : addresses)
        address = address ? std::optional((*address - lowest) / static_cast<quint64>(elementBytes)) : std::nullopt;
    tile.dtype = tile.start.dtype = "int64";
    warn(tile, LiveTile::tr("These pointers are shown as elements from the lowest, 0x%1.").arg(lowest, 0, 16));
}

LiveTile markedTile(const TileSource& source, MarkedTile marked)
{
    LiveTile tile = unread(source, std::move(marked.layout), ElementPlace::Kind::Marked);
    if (tile.dtype.startsWith('*'))
        showAsDistances(tile, marked.bits);
    for (size_t element = 0; element < marked.bits.size(); ++element) {
        if (const std::optional<quint64>& bits = marked.bits[element]) {
            tile.values[element] = *decodeNumber(*bits, tile.dtype);
            tile.isRead[element] = true;
        }
    }
    warnOfMissing(tile);
    return tile;
}

void readMarked(Session& session, const TileSource& source, const Runs& runs, const Answer<LiveTile>& answer)
{
    const auto fail = [answer](const QString& error) { answer({}, error); };
    const BlockIndex size = blockSizeOf(session.stop());
    const MarkTable::Variable variable =
        session.inspector().markTables().at(source.table).variables[source.marked.variable];
    const MarkTable::Assignment& wanted = source.marked.assignment;
    std::vector<ThreadFrame> leaders;
    for (const ThreadRun& run : runs)
        leaders.push_back({indexAt(run.threads.low, size), run.place.frame});

    // A warp that is behind may not have the value yet, or have one of another type.
    const auto readHolders = [=, &session](const QByteArrayList& latest) {
        std::vector<int> numbers;
        std::vector<ThreadFrame> threads;
        for (qsizetype at = 0; at < latest.size(); ++at) {
            const quint32 number = wordAt(latest[at], 0);
            if (number == 0 || number > variable.assignments.size() || variable.assignments[number - 1] != wanted)
                continue;
            for (qint64 thread = runs[at].threads.low; thread <= runs[at].threads.high; ++thread) {
                numbers.push_back(static_cast<int>(thread));
                threads.push_back({indexAt(thread, size), runs[at].place.frame});
            }
        }
        if (threads.empty())
            return fail(LiveTile::tr("No thread holds %1 now").arg(source.name));
        session.inspector().marks(variable.word, qint64{wanted.count} * wanted.stride, threads,
                                  atSameStop<QByteArrayList>(session, fail, [=](const QByteArrayList& words) {
                                      LiveTile tile = markedTile(source, gather(wanted, numbers, words));
                                      warn(tile, describeSpread(runs, [](qint64) { return true; }));
                                      answer(std::move(tile), {});
                                  }));
    };
    session.inspector().marks(1 + source.marked.variable, 1, leaders,
                              atSameStop<QByteArrayList>(session, fail, readHolders));
}

void readTensor(Session& session, const TileSource& source, const Answer<LiveTile>& answer)
{
    Tile layout{source.partSizes()};
    qint64 count = 1;
    for (size_t axis = 0; axis < layout.sizes.size(); ++axis)
        count *= layout.sizes[axis] = std::min(layout.sizes[axis], *source.shape[axis].value - source.origin[axis]);
    const int width = *dtypeBits(source.dtype);
    for (qint64 element = 0; element < count; ++element)
        layout.bitOffsets.push_back(element * width);
    session.inspector().tensor(
        source.name, source.origin, layout.sizes, [=](const QByteArray& bytes, const QString& error) {
            LiveTile tile = unread(source, layout, ElementPlace::Kind::Tensor);
            for (qint64 element = 0; element < count; ++element)
                place(tile, element, bytes, layout.bitOffsets[element]);
            if (count < elementCount(source.shape))
                tile.warning = LiveTile::tr("This is the part from %1 to %2.")
                                   .arg(describeElement(source.origin), describeElement(tile.indexOf(count - 1)));
            answer(std::move(tile), error);
        });
}

} // namespace

void readTile(Session& session, const TileSource& source, const Answer<LiveTile>& answer)
{
    using Kind = TileSource::Kind;
    const auto isOfStop = [&] {
        const DeviceCodePtr& code = session.stop().place.code;
        return code && std::ranges::any_of(code->compiled().buffers, [&](const auto& each) {
                   return &each == source.buffer;
               });
    };
    if (session.state() != Session::State::Stopped || (source.kind == Kind::Buffer && !isOfStop()))
        return answer({}, LiveTile::tr("The program is not stopped in the kernel of %1").arg(source.name));
    if (!decodeNumber(0, source.dtype) && !source.dtype.startsWith('*'))
        return answer({}, LiveTile::tr("%1 has the dtype %2, which cannot be read").arg(source.name, source.dtype));
    if (source.kind == Kind::Tensor)
        return readTensor(session, source, answer);
    if (!session.settings().isFull)
        return answer(
            {}, LiveTile::tr(
                    "Tiles can be read only in full mode: with line information alone, the kernel has no variables"));
    session.inspector().threadsOfBlock(atSameStop<Runs>(
        session, [answer](const QString& error) { answer({}, error); },
        [=, &session](const Runs& runs) {
            (source.kind == Kind::Buffer ? readBuffer : readMarked)(session, source, runs, answer);
        }));
}

} // namespace tilescope
