#pragma once

#include "debugger/session/session.h"

namespace tilescope {

/// Something that can be shown as a tile at a stop: a stage of a buffer, a marked value, or a part of a tensor.
struct TileSource {
    enum class Kind { Buffer, Marked, Tensor };

    Kind kind = Kind::Buffer;
    QString name;
    QString dtype;
    Shape shape;
    const CompiledBuffer* buffer = nullptr; ///< Of the stop's code.
    int stage = 0;
    DeviceCode::Declaration variable{};
    quint32 table = 0; ///< Of marks.
    MarkTable::Assigned marked{};
    Element origin{}; ///< Of the part of a tensor.

    bool hasStages() const { return buffer && buffer->stages > 1; }
    /// `a`, or `a, stage 1`
    QString title() const;
    /// `f16[128, 64] shared`
    QString type() const;
    /// The sizes of a tensor's parts; those at its far edges are smaller.
    std::vector<qint64> partSizes() const;
    /// A tensor's part that holds the element. Any other source is returned as it is.
    TileSource around(const Element& element) const;
};

/// The tiles of the kernel that the session has stopped in, and then its tensors.
void listTiles(Session& session, const Answer<std::vector<TileSource>>& answer);

/// The same for two readings only if they are of the same kernel, block and source.
QString tileKey(const Stop& stop, const TileSource& source);

/// Refuses the answer if the program has run since the question, or the focus has left the block.
template<typename T, typename Then>
Answer<T> atSameStop(Session& session, const std::function<void(const QString&)>& fail, const Then& then)
{
    return [=, &session, asked = session.stop()](const T& value, const QString& error) {
        const Stop& now = session.stop();
        if (!error.isEmpty())
            fail(error);
        else if (session.state() != Session::State::Stopped || now.number != asked.number
                 || now.focus.value_or(Focus()).block != asked.focus.value_or(Focus()).block)
            fail(Session::tr("The program has moved on"));
        else
            then(value);
    };
}

} // namespace tilescope
