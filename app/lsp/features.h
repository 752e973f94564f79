#pragma once

#include "analysis/ide/definition.h"
#include "analysis/ide/symbols.h"
#include "app/lsp/positions.h"

#include <QJsonArray>

namespace tilescope::lsp {

/// What the protocol's answers about one document are made from. The functions below only translate `analysis/ide`.
struct View {
    const Snapshot& snapshot;
    const Positions& positions;
    QString uri;
    const QJsonObject& capabilities; ///< The client's, for `textDocument`.
};

/// As JSON text. They follow every key, and building them as a QJsonArray would double what they cost.
QByteArray inlayHints(const View& view, const QJsonObject& params);
QJsonValue hover(const View& view, const QJsonObject& params);
QJsonValue completion(const View& view, const QJsonObject& params);
QJsonValue signatureHelp(const View& view, const QJsonObject& params);
QJsonValue documentSymbols(const View& view, const QJsonObject& params);
QJsonValue semanticTokens(const View& view, const QJsonObject& params);
QJsonValue codeLenses(const View& view, const QJsonObject& params);
QJsonValue codeActions(const View& view, const QJsonObject& params);

QJsonArray diagnosticsOf(const View& view);
/// Each symbol and each of its children, with its location.
QJsonArray flatSymbols(const std::vector<Symbol>& symbols, const Positions& positions, const QString& uri);
QJsonObject tokenLegend();
/// The answer to `tilescope/listing`.
QJsonObject listingOf(const Snapshot& snapshot, const KernelState& kernel, const ListingKind& kind);

} // namespace tilescope::lsp
