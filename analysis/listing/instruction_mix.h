#pragma once

#include "analysis/model/compiled.h"

#include <functional>

namespace tilescope {

enum class InstructionClass { Matrix, Memory, Float, Control, Other };

/// For an opcode of PTX or SASS, as Listing holds them.
InstructionClass classify(const QByteArray& opcode);

struct OpcodeCount {
    QByteArray opcode;
    int count = 0;

    bool operator==(const OpcodeCount&) const = default;
};

/// Static counts, the most frequent first.
using InstructionMix = std::vector<OpcodeCount>;

InstructionMix instructionMix(const Listing& listing, const std::function<bool(int site)>& includes);
int totalOf(const InstructionMix& mix);
/// `4 HGMMA, 12 UMOV, ...`: matrix and memory instructions first, since those are what people look for.
QString describeMix(InstructionMix mix, int mostOpcodes);

} // namespace tilescope
