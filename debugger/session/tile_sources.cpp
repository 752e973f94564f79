#include "debugger/session/tile_sources.h"

#include "analysis/base/format.h"
#include "analysis/base/number_lists.h"

namespace tilescope {
namespace {

using Sources = std::vector<TileSource>;

Sources buffersOf(const Place& place)
{
    Sources sources;
    for (const DeviceCode::Declaration& variable :
         place.code ? place.code->buffersAt(place.line) : std::vector<DeviceCode::Declaration>()) {
        const CompiledBuffer& buffer = *variable.buffer;
        // Shared memory is found through the thread in focus, and a fragment through each thread that holds it.
        const bool isTile = buffer.scope == MemoryScope::Shared
                                ? variable.line < place.line
                                : buffer.scope == MemoryScope::Fragment && buffer.layout;
        for (int stage = 0; isTile && stage < buffer.stages; ++stage)
            sources.push_back(
                {TileSource::Kind::Buffer, buffer.name, buffer.dtype, buffer.shape, &buffer, stage, variable});
    }
    return sources;
}

void listMarked(Session& session, const std::function<void(Sources)>& then)
{
    const Stop stop = session.stop();
    const std::map<quint32, MarkTable> tables = session.inspector().markTables();
    if (stop.place.code || !stop.focus || tables.empty())
        return then({});
    const std::vector<ThreadFrame> focus{{stop.focus->thread, stop.place.frame}};
    // A kernel with no marks has no such words, or others in their place.
    session.inspector().marks(0, 1, focus, [=, &session](const QByteArrayList& first, const QString&) {
        const auto found = tables.find(wordAt(first.value(0), 0));
        if (found == tables.end())
            return then({});
        const auto list = [=, table = found->second](const QByteArrayList& header, const QString&) {
            Sources sources;
            for (const MarkTable::Assigned& each :
                 table.assigned(header.value(0), {stop.place.own.begin(),
                                                  stop.place.own.end() - static_cast<qsizetype>(stop.selectedFrame)})) {
                if (!each.assignment.sizes.empty())
                    sources.push_back({.kind = TileSource::Kind::Marked,
                                       .name = table.variables[each.variable].name,
                                       .dtype = each.assignment.dtype,
                                       .shape = shapeOfSizes(each.assignment.sizes),
                                       .table = table.id,
                                       .marked = each});
            }
            then(sources);
        };
        session.inspector().marks(0, found->second.headerWords(), focus, list);
    });
}

} // namespace

QString TileSource::title() const
{
    return hasStages() ? Session::tr("%1, stage %2").arg(name).arg(stage) : name;
}

QString TileSource::type() const
{
    const QString text = dtype.startsWith('*') ? '*' + formatType(dtype.mid(1), shape) : formatType(dtype, shape);
    return kind == Kind::Marked ? text : text + ' ' + scopeName(buffer ? buffer->scope : MemoryScope::Global);
}

std::vector<qint64> TileSource::partSizes() const
{
    constexpr qint64 mostElements = 1 << 16;
    constexpr qint64 mostColumns = 256;
    std::vector<qint64> sizes = knownSizes(shape);
    if (kind != Kind::Tensor)
        return sizes;
    const qint64 rows = elementCount(shape).value_or(1) / sizes.back();
    sizes.back() = std::min(sizes.back(), std::max(mostColumns, mostElements / rows));
    qint64 room = mostElements / sizes.back();
    for (auto size = sizes.rbegin() + 1; size != sizes.rend(); ++size) {
        *size = std::min(*size, room);
        room /= *size;
    }
    return sizes;
}

TileSource TileSource::around(const Element& element) const
{
    TileSource part = *this;
    const std::vector<qint64> sizes = partSizes();
    for (size_t axis = 0; axis < std::min(origin.size(), element.size()); ++axis)
        part.origin[axis] = std::clamp<qint64>(element[axis], 0, *shape[axis].value - 1) / sizes[axis] * sizes[axis];
    return part;
}

void listTiles(Session& session, const Answer<std::vector<TileSource>>& answer)
{
    const auto finish = atSameStop<Sources>(
        session, [answer](const QString& error) { answer({}, error); },
        [answer](const Sources& sources) { answer(sources, {}); });
    listMarked(session, [=, &session](const Sources& marked) {
        session.inspector().tensors([=, &session](const std::vector<TensorInfo>& tensors, const QString&) {
            Sources sources = marked.empty() ? buffersOf(session.stop().place) : marked;
            for (const TensorInfo& each : tensors)
                sources.push_back({.kind = TileSource::Kind::Tensor,
                                   .name = each.name,
                                   .dtype = each.dtype,
                                   .shape = shapeOfSizes(each.sizes),
                                   .origin = Element(each.sizes.size())});
            finish(sources, {});
        });
    });
}

QString tileKey(const Stop& stop, const TileSource& source)
{
    const DeviceCodePtr& code = stop.place.code;
    const CompiledLaunch* launch = code ? code->launchAt(stop.place.line) : nullptr;
    const bool isTensor = source.kind == TileSource::Kind::Tensor;
    return QStringList{code ? code->file() : QString::number(source.table), launch ? launch->symbol : QString(),
                       isTensor ? describeElement(source.origin) : formatIndex(stop.focus.value_or(Focus()).block),
                       source.title(), source.type()}
        .join('\n');
}

} // namespace tilescope
