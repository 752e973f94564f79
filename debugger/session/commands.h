#pragma once

#include "debugger/session/live_tile.h"
#include "debugger/session/session.h"

namespace tilescope {

/// The simulator's console: docs/debugging.md lists its commands, and other text is an expression.
void runCommand(Session& session, const QString& command, const Answer<QString>& answer);
/// Whether the text can be no expression.
bool isSimulatorCommand(const QString& text);

/// As the engine does, but `acc[3, 5]` is that element of the tile.
void evaluateAtStop(Session& session, const QString& expression, const Answer<Variable>& answer);

struct NamedElement {
    LiveTile tile;
    qint64 element = 0;
};
/// Reads `acc[3, 5]`. A buffer with stages has the stage as its first index.
void findElement(Session& session, const QString& text, const Answer<NamedElement>& answer);

/// These answer with a sentence for the user.
void describeLastWriter(Session& session, const ElementPlace& element, const Answer<QString>& answer);
void watchElement(Session& session, const std::optional<ElementPlace>& element, bool onlyNan,
                  const Answer<QString>& answer);

} // namespace tilescope
